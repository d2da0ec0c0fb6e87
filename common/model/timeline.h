/* timeline.h - a rank's gauges over time, in a bounded number of points. */
#ifndef HPCPROF_MODEL_TIMELINE_H
#define HPCPROF_MODEL_TIMELINE_H

#include "common/model/rank.h"

#define TIMELINE_POINTS 128

/* Zeroed is empty, and due at once. */
struct timeline {
    struct gauge points[TIMELINE_POINTS];
    size_t count;
    unsigned halvings;
    int64_t due_ns; /* when the next point should be added */
};

/* Whether a point is due, or nearly: one taken early saves a wake-up. */
bool timeline_wants(const struct timeline *timeline, int64_t now_ns);

/* Add a point. A full timeline drops every other one, and halves its rate. */
void timeline_add(struct timeline *timeline, const struct gauge *point);

/* Give 'rank' the points, and then 'last'. Returns -1 if memory ran out. */
int timeline_copy(const struct timeline *timeline, const struct gauge *last,
                  struct rank *rank);

#endif
