/* wording.c - numbers, ranks and names as findings spell them. */
#include "merge/analysis/findings/wording.h"

#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "merge/analysis/code.h"

#define NAME_COLUMNS 60
#define SITE_CALLERS 2

struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof(phrase.text), format, arguments);
    va_end(arguments);
    return phrase;
}

struct phrase say_count(double count)
{
    if (count >= 999999.5)
        return phrase_of("%.1f %s", count / (count < 1e9 ? 1e6 : 1e9),
                         count < 1e9 ? "million" : "billion");
    count = round(count);
    if (count >= 1000)
        return phrase_of("%.0f,%03.0f", floor(count / 1000), fmod(count, 1000));
    return phrase_of("%.0f", count);
}

struct phrase say_number(double value)
{
    if (value >= 9.95)
        return say_count(value);
    return phrase_of("%.*f", value < 0.995 ? 2 : 1, value);
}

struct phrase say_seconds(double seconds)
{
    if (!isfinite(seconds))
        return phrase_of("an unknown time");
    if (seconds <= 0)
        return phrase_of("0 s");
    if (seconds < 0.000995)
        return phrase_of("%.*f us", seconds < 1e-5, seconds * 1e6);
    if (seconds < 0.0995)
        return phrase_of("%.*f ms", seconds < 0.01, seconds * 1e3);
    if (seconds < 600)
        return phrase_of("%s s", say_number(seconds).text);
    if (seconds < 7200)
        return phrase_of("%.0f min", seconds / 60);
    return phrase_of("%s h", say_number(seconds / 3600).text);
}

struct phrase say_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;

    for (; bytes >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    return phrase_of("%.*f %s", unit && bytes < 9.95, bytes, units[unit]);
}

struct phrase say_percent(double share)
{
    return phrase_of("%.0f%%", 100 * fmax(share, 0));
}

struct phrase say_signal(int signal)
{
    /* glibc has sigabbrev_np only from 2.32. */
#define NAMED(name) [name] = #name
    static const char *const names[] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),
        NAMED(SIGTRAP), NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),
        NAMED(SIGKILL), NAMED(SIGUSR1), NAMED(SIGSEGV), NAMED(SIGUSR2),
        NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM), NAMED(SIGXCPU),
        NAMED(SIGXFSZ), NAMED(SIGSYS),
    };
#undef NAMED

    if (signal > 0 && (size_t)signal < COUNT_OF(names) && names[signal])
        return phrase_of("%s", names[signal]);
    return phrase_of("signal %d", signal);
}

struct phrase say_ranks(const struct ranklist *ranks)
{
    size_t count = ranklist_count(ranks);
    char list[24];

    if (!count)
        return phrase_of("no rank");
    ranklist_format(ranks, list, sizeof(list));
    if (strstr(list, "..."))
        return phrase_of("%s ranks (%s)", say_count((double)count).text, list);
    return phrase_of("%s %s", count == 1 ? "rank" : "ranks", list);
}

const char *agree(const struct ranklist *ranks, const char *one,
                  const char *several)
{
    return ranklist_count(ranks) == 1 ? one : several;
}

/* Brackets are part of an operator's name, so those names stay whole. */
static struct phrase without_brackets(const char *name)
{
    struct phrase bare = {{0}};
    size_t length = 0;
    int depth = 0;

    if (strstr(name, "operator"))
        return phrase_of("%s", name);
    for (const char *c = name; *c && length + 1 < sizeof(bare.text); c++) {
        if (*c == '<' || *c == '(')
            depth++;
        else if (depth && (*c == '>' || *c == ')'))
            depth--;
        else if (!depth)
            bare.text[length++] = *c;
    }
    return length ? bare : phrase_of("%s", name);
}

struct phrase say_function(const char *name)
{
    struct phrase bare = without_brackets(name ? name : "an unnamed function");
    const char *class = bare.text;
    const char *method = bare.text;

    for (const char *next; (next = strstr(method, "::")); method = next + 2)
        class = method;
    if (strncmp(class, "::", 2) == 0)
        class += 2;
    if (strlen(class) > NAME_COLUMNS)
        return phrase_of("%.*s...", NAME_COLUMNS - 3, class);
    return phrase_of("%s", class);
}

struct phrase say_frame(const struct calltree *tree, uint32_t path)
{
    const struct frame *frame = path_frame(tree, path);
    const char *file = tree->files.items[frame->file].path;
    struct phrase name = say_function(path_function(tree, path)->name);

    if (!file || !frame->line)
        return name;
    return phrase_of("%s (%s:%u)", name.text, basename(file), frame->line);
}

static bool is_own(const struct job_function *function)
{
    return code_classify(function->module, function->name) == CODE_USER;
}

/* Without samples, a site has only its caller's name. */
static const char *unsampled_caller(const struct job *job,
                                    const struct job_site *site)
{
    const char *caller = site->site.function;

    ARRAY_EACH (function, &job->functions)
        if (caller && function->name && strcmp(function->name, caller) == 0)
            return is_own(function) ? caller : NULL;
    return caller;
}

const char *site_caller(const struct job *job, const struct job_site *site,
                        size_t level)
{
    const struct stack *context = &site->context;

    if (!context->frames.count)
        return level ? NULL : unsampled_caller(job, site);
    for (size_t i = context->frames.count; i > 0; i--) {
        uint32_t index = context->frames.items[i - 1].function;

        if (index < job->functions.count &&
            is_own(&job->functions.items[index]) && level-- == 0)
            return job->functions.items[index].name;
    }
    return NULL;
}

struct phrase say_site(const struct job *job, const struct job_site *site)
{
    struct phrase chain = phrase_of("%s", site->call ? site->call : "MPI");
    const char *caller;

    for (size_t i = 0; i < SITE_CALLERS && (caller = site_caller(job, site, i));
         i++)
        chain = phrase_of("%s < %s", chain.text, say_function(caller).text);
    return chain;
}
