/* events.h - the events that -e names, in perf's syntax. */
#ifndef HPCPROF_EVENTS_H
#define HPCPROF_EVENTS_H

#include "common/model/counters.h"
#include "common/options/options.h"

#define EVENTS_MAX 64
#define EVENT_NAME_BYTES 128

enum event_mode {
    EVENT_USER = 1,
    EVENT_KERNEL = 2,
    EVENT_HYPERVISOR = 4,
};

struct event {
    char name[EVENT_NAME_BYTES]; /* as typed, in lower case */
    uint32_t type;               /* of perf_event_attr, as is 'config' */
    uint64_t config[3];
    unsigned modes; /* enum event_mode; 0 for as many as are permitted */
    unsigned precision;
    bool pinned;
    bool follows;     /* it is in the group of the event before it */
    uint64_t period;  /* between samples; 0 to sample at a frequency */
    uint64_t rate_hz; /* that frequency; 0 for the one that -F gives */

    /* A valid event that this node or user cannot have: why, as a clause. */
    const char *lack;
    enum counter_status lack_status;
};

/* Zeroed is empty. Names are unique. */
struct events {
    ARRAY(struct event) list;
};

/* Append the events of 'text', such as "cycles:u,{branches,branch-misses}".
 * Fails, with a suggestion if there is one, for what is an event nowhere.
 */
int events_parse(struct events *events, const char *text, struct error *err);

/* Append the events of every -e. */
int events_from_options(struct events *events, const struct options *options,
                        struct error *err);

/* Whether every -e is valid. Costs nothing if there is none. */
int events_check(const struct options *options, struct error *err);

/* The event of this name, or NULL. */
const struct event *events_find(const struct events *events, const char *name);

void events_clear(struct events *events);

/* Whether it counts nanoseconds of CPU time. */
bool event_is_clock(const struct event *event);
bool event_is_cycles(const struct event *event);

#endif
