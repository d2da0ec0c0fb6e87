/* parse.c - perf's syntax for lists of events.
 *
 *   list  = item {"," item}
 *   item  = event | "{" event {"," event} "}" [":" modifiers]
 *   event = name [":" modifiers] | name "/" terms "/" [modifiers]
 */
#include <ctype.h>
#include <string.h>

#include "agent/events/names.h"
#include "common/base/spelling.h"

/* Those after 'D' change nothing in a process's own counts. */
#define MODIFIERS "uUkKhpPDGHISWeb"
#define MOST_PRECISE 3
#define WORD "abcdefghijklmnopqrstuvwxyz0123456789_"

/* The cheapest first. */
static const struct catalogue *const catalogues[] = {
    &catalogue_generic, &catalogue_pmu, &catalogue_tracepoints, &catalogue_pfm};

static bool are_modifiers(const char *text, size_t length)
{
    return length > 0 && strspn(text, MODIFIERS) >= length;
}

static void apply_modifiers(const char *letters, struct event *event)
{
    for (; *letters; letters++) {
        if (*letters == 'u' || *letters == 'U')
            event->modes |= EVENT_USER;
        else if (*letters == 'k' || *letters == 'K')
            event->modes |= EVENT_KERNEL;
        else if (*letters == 'h')
            event->modes |= EVENT_HYPERVISOR;
        else if (*letters == 'p' && event->precision < MOST_PRECISE)
            event->precision++;
        else if (*letters == 'P')
            event->precision = MOST_PRECISE;
        else if (*letters == 'D')
            event->pinned = true;
    }
}

static void lower(char *text)
{
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
}

static void offer(const char *name, const char *description, void *spelling)
{
    (void)description;
    spelling_offer(spelling, name);
}

static int refuse_name(const struct spelling *spelling, struct error *err)
{
    const char *name = spelling->typed;

    if (spelling->best[0])
        return error_set(err, "unknown event '%s'; did you mean '%s'?", name,
                         spelling->best);
    return error_set(err,
                     "unknown event '%s'; '" HPCPROF_COMMAND
                     " list' shows those of this node",
                     name);
}

static bool may_be_tracepoint(const char *name)
{
    size_t system = strspn(name, WORD);
    const char *point = name + system + 1;

    return system > 0 && name[system] == ':' && *point &&
           !point[strspn(point, WORD)];
}

static int look_up(const char *name, struct event *event, struct error *err)
{
    const char *colon = strchr(name, ':');
    struct spelling spelling = {.typed = name};
    char stem[EVENT_NAME_BYTES];

    for (size_t i = 0; i < COUNT_OF(catalogues); i++)
        if (catalogues[i]->find(name, event))
            return 0;
    snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(name, ":"), name);
    if (colon && catalogue_generic.find(stem, event))
        return error_set(err,
                         "event '%s' has an unknown modifier; u, k, h, p and "
                         "D are the usual ones",
                         name);
    for (size_t i = 0; i < COUNT_OF(catalogues); i++)
        catalogues[i]->each(offer, &spelling);
    if (spelling.best[0] || !may_be_tracepoint(name) || tracepoints_visible())
        return refuse_name(&spelling, err);
    event->lack = "it can only be a tracepoint, and /sys/kernel/tracing is "
                  "not mounted or not readable";
    event->lack_status = COUNTER_NOT_PERMITTED;
    return 0;
}

/* A job's nodes may differ, so these are valid where they are missing too. */
static bool is_processor_pmu(const char *name)
{
    return strncmp(name, "cpu", 3) == 0 || strncmp(name, "armv", 4) == 0 ||
           strncmp(name, "uncore_", 7) == 0 || strncmp(name, "amd_", 4) == 0 ||
           strncmp(name, "ibs_", 4) == 0;
}

static int parse_with_terms(char *text, struct event *event, struct error *err)
{
    char *head = strsep(&text, "/");
    char *terms = strsep(&text, "/");
    const char *pmu = NULL;

    if (!text)
        return error_set(err, "event '%s' lacks its closing '/'", event->name);
    text += *text == ':';
    if (*text && !are_modifiers(text, strlen(text)))
        return error_set(err, "event '%s' has an unknown modifier",
                         event->name);
    lower(head);
    if (catalogue_generic.find(head, event)) {
        pmu = NULL;
    } else if (!head[strspn(head, WORD)] && pmu_select(head, event)) {
        pmu = head;
    } else if (is_processor_pmu(head)) {
        event->lack = "this node has no PMU of that name";
        event->lack_status = COUNTER_NOT_SUPPORTED;
    } else if (look_up(head, event, err) < 0) {
        return -1;
    }
    if (pmu_apply_terms(pmu, terms, event, err) < 0)
        return error_prefix(err, "event '%s'", event->name);
    apply_modifiers(text, event);
    return 0;
}

static int parse_with_name(char *text, struct event *event, struct error *err)
{
    char *colon = strrchr(text, ':');
    const char *modifiers = "";

    if (colon && are_modifiers(colon + 1, strlen(colon + 1))) {
        *colon = '\0';
        modifiers = colon + 1;
    }
    lower(text);
    if (look_up(text, event, err) < 0)
        return -1;
    apply_modifiers(modifiers, event);
    return 0;
}

/* The length of the event that 'text' starts with. */
static size_t event_length(const char *text)
{
    bool in_terms = false;
    size_t length = 0;

    for (; text[length] && (in_terms || !strchr(",{}", text[length])); length++)
        in_terms ^= text[length] == '/';
    return length;
}

/* Parse one event at '*cursor' and step over it. */
static int parse_event(const char **cursor, const char *group_modifiers,
                       struct event *event, struct error *err)
{
    char text[EVENT_NAME_BYTES];
    const char *start = *cursor + strspn(*cursor, " ");
    size_t length = event_length(start);
    size_t used;

    *cursor = start + length;
    if (length == 0)
        return error_set(err, "an event's name is empty");
    if (length + strlen(group_modifiers) + 1 >= sizeof(text))
        return error_set(err, "event '%.30s...' is too long", start);
    for (size_t i = 0; i < length; i++)
        if (!isprint((unsigned char)start[i]))
            return error_set(err, "an event's name has a character that is "
                                  "not printable ASCII");
    snprintf(text, sizeof(text), "%.*s", (int)length, start);
    memcpy(event->name, text, length + 1);
    if ((strchr(text, '/') ? parse_with_terms(text, event, err)
                           : parse_with_name(text, event, err)) < 0)
        return -1;
    used = strlen(event->name);
    if (*group_modifiers)
        snprintf(event->name + used, sizeof(event->name) - used, ":%s",
                 group_modifiers);
    apply_modifiers(group_modifiers, event);
    lower(event->name);
    return 0;
}

/* Returns 1 if the event was added, and 0 if it was there already. */
static int add_event(struct events *events, const char **cursor,
                     const char *group_modifiers, bool follows,
                     struct error *err)
{
    struct event event = {.follows = follows};
    struct event *slot;

    if (parse_event(cursor, group_modifiers, &event, err) < 0)
        return -1;
    if (events_find(events, event.name))
        return 0;
    if (events->list.count == EVENTS_MAX)
        return error_set(err, "more than %d events", EVENTS_MAX);
    slot = ARRAY_PUSH(&events->list);
    if (!slot)
        return error_set(err, "out of memory reading events");
    *slot = event;
    return 1;
}

static int add_group(struct events *events, const char **cursor,
                     struct error *err)
{
    const char *close = strchr(*cursor, '}');
    char modifiers[16] = "";
    size_t length = close ? strcspn(close + 1, ",") : 0;
    bool follows = false;

    if (!close)
        return error_set(err, "a group of events lacks its closing '}'");
    if (length > 0 && (close[1] != ':' || length > sizeof(modifiers) ||
                       !are_modifiers(close + 2, length - 1)))
        return error_set(err, "a group of events has an unknown modifier");
    if (length > 0)
        memcpy(modifiers, close + 2, length - 1);
    do {
        int added;

        ++*cursor;
        added = add_event(events, cursor, modifiers, follows, err);
        if (added < 0)
            return -1;
        follows |= added;
    } while (**cursor == ',' && *cursor < close);
    if (*cursor != close)
        return error_set(err, "the braces of a group of events do not match");
    *cursor = close + 1 + length;
    return 0;
}

int events_parse(struct events *events, const char *text, struct error *err)
{
    for (;; text++) {
        text += strspn(text, " ");
        if ((*text == '{' ? add_group(events, &text, err)
                          : add_event(events, &text, "", false, err)) < 0)
            return -1;
        if (!*text)
            return 0;
        if (*text != ',')
            return error_set(err, "a stray '%c' in the list of events", *text);
    }
}
