/* gate.c - the tests of --fail-if. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/spelling.h"
#include "merge/analysis/diff/gate.h"

#define BLANKS " \t"

static const struct {
    const char *suffix;
    const char *unit;
    double factor;
} suffixes[] = {
    {"ms", "s", 1e-3},    {"s", "s", 1},         {"min", "s", 60},
    {"h", "s", 3600},     {"kB", "bytes", 1e3},  {"MB", "bytes", 1e6},
    {"GB", "bytes", 1e9}, {"TB", "bytes", 1e12},
};

/* A measure also goes by the name that JSON would give it, as in "wall_s". */
static bool is_named(const struct measure_name *name, const char *word)
{
    size_t length = strlen(name->key);

    return strncmp(word, name->key, length) == 0 &&
           (!word[length] || (word[length] == '_' &&
                              strcmp(word + length + 1, name->unit) == 0));
}

static int read_measure(struct gate *gate, const char **text, struct error *err)
{
    size_t length = strcspn(*text, "<>=!" BLANKS), used = 0;
    char word[32], known[256];
    struct spelling spelling = {.typed = word};

    snprintf(word, sizeof(word), "%.*s",
             (int)(length < sizeof(word) ? length : sizeof(word)), *text);
    *text += length;
    for (gate->measure = 0; gate->measure < MEASURE_COUNT; gate->measure++) {
        const struct measure_name *name = &measure_names[gate->measure];

        if (is_named(name, word))
            return 0;
        spelling_offer(&spelling, name->key);
        used += snprintf(known + used, sizeof(known) - used, "%s%s",
                         used ? ", " : "", name->key);
    }
    if (word[0] && spelling.best[0])
        return error_set(err, "unknown measure '%s'; did you mean %s?", word,
                         spelling.best);
    return error_set(err, "unknown measure '%s'; there are %s", word, known);
}

static int read_comparison(struct gate *gate, const char **text,
                           struct error *err)
{
    *text += strspn(*text, BLANKS);
    if (**text != '<' && **text != '>')
        return error_set(err, "a test reads like 'parallel<0.8', in quotes so "
                              "that the shell leaves the < or > alone");
    gate->above = *(*text)++ == '>';
    gate->or_equal = **text == '=';
    *text += gate->or_equal;
    *text += strspn(*text, BLANKS);
    return 0;
}

static int read_number(struct gate *gate, const char **text, struct error *err)
{
    char *end;

    gate->subject = **text == '+' || **text == '-' ? GATE_CHANGE : GATE_VALUE;
    gate->limit = strtod(*text, &end);
    if (end == *text || !isfinite(gate->limit) ||
        end > *text + strspn(*text, "+-.0123456789eE"))
        return error_set(err, "a number must follow the %c",
                         gate->above ? '>' : '<');
    *text = end + strspn(end, BLANKS);
    return 0;
}

static int read_unit(struct gate *gate, const char *text, struct error *err)
{
    const struct measure_name *name = &measure_names[gate->measure];
    bool is_share = strcmp(name->unit, "share") == 0;
    size_t length = strcspn(text, BLANKS);

    if (text[length + strspn(text + length, BLANKS)])
        return error_set(err, "give each test its own --fail-if");
    if (length == 1 && text[0] == '%') {
        gate->limit /= 100;
        if (gate->subject == GATE_CHANGE || !is_share)
            gate->subject = GATE_RELATIVE_CHANGE;
        return 0;
    }
    if (!length && is_share && fabs(gate->limit) > 1)
        return error_set(err, "%s runs from 0 to 1; write 0.8 or 80%%",
                         name->key);
    for (size_t i = 0; length && i < COUNT_OF(suffixes); i++)
        if (strlen(suffixes[i].suffix) == length &&
            strncmp(suffixes[i].suffix, text, length) == 0 &&
            strcmp(suffixes[i].unit, name->unit) == 0) {
            gate->limit *= suffixes[i].factor;
            return 0;
        }
    return length ? error_set(err, "'%s' is no unit of %s", text, name->key)
                  : 0;
}

int gate_parse(struct gate *gate, const char *text, bool comparing,
               struct error *err)
{
    text += strspn(text, BLANKS);
    if (read_measure(gate, &text, err) < 0 ||
        read_comparison(gate, &text, err) < 0 ||
        read_number(gate, &text, err) < 0 || read_unit(gate, text, err) < 0)
        return -1;
    if (gate->subject != GATE_VALUE && !comparing)
        return error_set(err, "that is a change, which only '" HPCPROF_COMMAND
                              " diff' can test");
    return 0;
}

double gate_figure(const struct gate *gate, const struct job *before,
                   const struct job *after)
{
    double later = measure_of(after, gate->measure), earlier;

    if (gate->subject == GATE_VALUE)
        return later;
    earlier = measure_of(before, gate->measure);
    if (gate->subject == GATE_CHANGE || later == earlier)
        return later - earlier;
    return (later - earlier) / earlier;
}

static bool is_unfinished(const struct job *job)
{
    return job->state && strcmp(job->state, "finished") != 0;
}

bool gate_is_cut_short(const struct gate *gate, const struct job *before,
                       const struct job *after)
{
    return gate->subject != GATE_VALUE &&
           strcmp(measure_names[gate->measure].unit, "s") == 0 &&
           (is_unfinished(before) || is_unfinished(after));
}

bool gate_holds(const struct gate *gate, double figure)
{
    if (figure == gate->limit)
        return gate->or_equal;
    return gate->above ? figure > gate->limit : figure < gate->limit;
}
