/* events.c - lists of events. */
#include "agent/events/events.h"

#include <strings.h>

int events_from_options(struct events *events, const struct options *options,
                        struct error *err)
{
    for (size_t i = 0; i < options->events.list.count; i++)
        if (events_parse(events, options->events.list.items[i], err) < 0)
            return -1;
    return 0;
}

int events_check(const struct options *options, struct error *err)
{
    struct events events = {0};
    int status = events_from_options(&events, options, err);

    events_clear(&events);
    return status;
}

const struct event *events_find(const struct events *events, const char *name)
{
    ARRAY_EACH (event, &events->list)
        if (strcasecmp(event->name, name) == 0)
            return event;
    return NULL;
}

void events_clear(struct events *events)
{
    ARRAY_CLEAR(&events->list);
}
