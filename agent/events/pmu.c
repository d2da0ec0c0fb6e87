/* pmu.c - events that the kernel describes in sysfs: PMU/TERM=VALUE,.../. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "agent/events/names.h"
#include "common/base/file.h"

const char *pmu_directory = "/sys/bus/event_source/devices";

static const char *const config_names[] = {"config", "config1", "config2"};

static int config_index(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(config_names); i++)
        if (strcasecmp(name, config_names[i]) == 0)
            return (int)i;
    return -1;
}

static const char *last_name(const char *path)
{
    return strrchr(path, '/') + 1;
}

/* Read PMU/FOLDER/NAME, in whichever letter case the kernel spells NAME. */
static bool read_entry(const char *pmu, const char *folder, const char *name,
                       char *text, size_t size)
{
    char pattern[PATH_MAX];
    glob_t found = {0};
    ssize_t length = -1;

    snprintf(pattern, sizeof(pattern), "%s/%s/%s/*", pmu_directory, pmu,
             folder);
    if (glob(pattern, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc && length < 0; i++)
            if (strcasecmp(last_name(found.gl_pathv[i]), name) == 0)
                length = file_read_text(text, size, "%s", found.gl_pathv[i]);
    globfree(&found);
    if (length > 0)
        text[strcspn(text, "\n")] = '\0';
    return length > 0;
}

/* Spread 'value' over the bits that a format such as "config:0-7,32-35" names.
 * Returns false if it does not fit.
 */
static bool deposit(char *format, uint64_t value, struct event *event)
{
    int index = config_index(strsep(&format, ":"));

    while (index >= 0 && format) {
        char *end = strsep(&format, ",");
        unsigned long first = strtoul(end, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, NULL, 10) : first;

        for (unsigned long bit = first; bit <= last && bit < 64; bit++) {
            event->config[index] &= ~(UINT64_C(1) << bit);
            event->config[index] |= (value & 1) << bit;
            value >>= 1;
        }
    }
    return index >= 0 && value == 0;
}

static bool parse_value(const char *text, uint64_t *value)
{
    char *end;

    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return text[0] >= '0' && text[0] <= '9' && !*end && !errno;
}

static int apply_setting(const char *pmu, char *term, struct event *event,
                         struct error *err)
{
    const char *key = strsep(&term, "=");
    uint64_t value = 1;
    char format[128];

    if (strcasecmp(key, "name") == 0 && term && *term) {
        snprintf(event->name, sizeof(event->name), "%s", term);
        return 0;
    }
    if (term && !parse_value(term, &value))
        return error_set(err, "%s needs a number, not '%s'", key, term);
    if (strcasecmp(key, "period") == 0)
        event->period = value;
    else if (strcasecmp(key, "freq") == 0)
        event->rate_hz = value;
    else if (config_index(key) >= 0)
        event->config[config_index(key)] = value;
    else if (event->lack)
        return 0; /* Only a node that has the PMU can judge its terms. */
    else if (!pmu || !read_entry(pmu, "format", key, format, sizeof(format)))
        return error_set(err, "there is no term '%s'", key);
    else if (!deposit(format, value, event))
        return error_set(err, "the value of %s is too large", key);
    return 0;
}

/* An alias stands for settings. Those that read "?" are left to the user. */
static int apply_alias(const char *pmu, char *settings, struct event *event,
                       struct error *err)
{
    while (settings) {
        char *setting = strsep(&settings, ",");

        if (!strchr(setting, '?') &&
            apply_setting(pmu, setting, event, err) < 0)
            return -1;
    }
    return 0;
}

int pmu_apply_terms(const char *pmu, char *terms, struct event *event,
                    struct error *err)
{
    while (terms && *terms) {
        char *term = strsep(&terms, ",");
        char alias[256];
        int status;

        if (pmu && read_entry(pmu, "events", term, alias, sizeof(alias)))
            status = apply_alias(pmu, alias, event, err);
        else
            status = apply_setting(pmu, term, event, err);
        if (status < 0)
            return -1;
    }
    return 0;
}

bool pmu_select(const char *pmu, struct event *event)
{
    char text[32];

    if (file_read_text(text, sizeof(text), "%s/%s/type", pmu_directory, pmu) <=
        0)
        return false;
    event->type = (uint32_t)strtoul(text, NULL, 10);
    return true;
}

/* Visit "PMU/ALIAS/" for every alias. */
static void pmu_each(name_visitor visit, void *context)
{
    char text[PATH_MAX];
    glob_t found = {0};

    snprintf(text, sizeof(text), "%s/*/events/*", pmu_directory);
    if (glob(text, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++) {
            const char *pmu = found.gl_pathv[i] + strlen(pmu_directory) + 1;

            /* ALIAS.scale and the like describe an alias. */
            if (strchr(last_name(pmu), '.'))
                continue;
            snprintf(text, sizeof(text), "%.*s/%s/", (int)strcspn(pmu, "/"),
                     pmu, last_name(pmu));
            visit(text, NULL, context);
        }
    globfree(&found);
}

struct search {
    const char *alias;
    struct event *event;
    bool found;
};

static void try_alias(const char *name, const char *description, void *context)
{
    struct search *search = context;
    char copy[PATH_MAX];
    char *rest = copy;
    const char *pmu;
    char *alias;

    (void)description;
    snprintf(copy, sizeof(copy), "%s", name);
    pmu = strsep(&rest, "/");
    alias = strsep(&rest, "/");
    if (!search->found && alias && strcasecmp(alias, search->alias) == 0)
        search->found = pmu_select(pmu, search->event) &&
                        pmu_apply_terms(pmu, alias, search->event, NULL) == 0;
}

/* As in perf, an alias needs no PMU's name before it. */
static bool pmu_find(const char *name, struct event *event)
{
    struct search search = {.alias = name, .event = event};

    pmu_each(try_alias, &search);
    return search.found;
}

const struct catalogue catalogue_pmu = {
    .title = "The kernel's PMU events",
    .find = pmu_find,
    .each = pmu_each,
};
