/* timeline.c - a rank's gauges over time, in a bounded number of points. */
#include "common/model/timeline.h"

#include <string.h>

#include "common/base/clock.h"

#define FIRST_STEP_NS (100 * NS_PER_MS)

bool timeline_wants(const struct timeline *timeline, int64_t now_ns)
{
    int64_t early_ns = (FIRST_STEP_NS << timeline->halvings) / 2;

    return now_ns >= timeline->due_ns - (timeline->count ? early_ns : 0);
}

void timeline_add(struct timeline *timeline, const struct gauge *point)
{
    if (timeline->count == TIMELINE_POINTS) {
        timeline->count /= 2;
        timeline->halvings++;
        for (size_t i = 1; i < timeline->count; i++)
            timeline->points[i] = timeline->points[2 * i];
    }
    timeline->points[timeline->count++] = *point;
    timeline->due_ns = point->at_ns + (FIRST_STEP_NS << timeline->halvings);
}

int timeline_copy(const struct timeline *timeline, const struct gauge *last,
                  struct rank *rank)
{
    size_t count = timeline->count;
    struct gauge *points;

    while (count > 0 && timeline->points[count - 1].at_ns >= last->at_ns)
        count--;
    points = ARRAY_GROW(&rank->timeline, count + 1);
    if (!points)
        return -1;
    memcpy(points, timeline->points, count * sizeof(*points));
    points[count] = *last;
    return 0;
}
