/* counters.c - the stored form of counts. */
#include "common/model/counters.h"

#include <stdlib.h>
#include <string.h>

#define SELF struct counter
const struct schema counter_schema =
    SCHEMA(FIELD(TEXT, name), FIELD(TEXT, unit), FIELD(U32, status),
           FIELD(REAL, value), FIELD(REAL, coverage), FIELD(BOOL, sampled),
           FIELD(TEXT, note));
#undef SELF

#define SELF struct usage
const struct schema usage_schema =
    SCHEMA(FIELD(MEASURE, cpu_ns), FIELD(MEASURE, system_ns),
           FIELD(MEASURE, runqueue_ns), FIELD(MEASURE, peak_rss_bytes),
           FIELD(MEASURE, peak_swap_bytes), FIELD(MEASURE, major_faults));
#undef SELF

struct counter *counter_add(void *counters, const char *name, const char *unit)
{
    struct counter *counter = schema_push(&counter_schema, counters);

    if (!counter)
        return NULL;
    counter->status = COUNTER_NOT_COUNTED;
    counter->name = strdup(name);
    counter->unit = strdup(unit);
    return counter->name && counter->unit ? counter : NULL;
}

int counter_annotate(struct counter *counter, const char *note)
{
    char *copy = note ? strdup(note) : NULL;

    if (!copy)
        return note ? -1 : 0;
    free(counter->note);
    counter->note = copy;
    return 0;
}
