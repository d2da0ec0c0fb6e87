/* bridge.h - walking over the frames that tables cannot explain.
 *
 * A bridge is a hypothesis about where one frame ends. It stands only if its
 * return address follows a call that can lead to the function, and if the walk
 * then reaches the outermost frame. Otherwise the stack stays incomplete.
 */
#ifndef HPCPROF_UNWIND_BRIDGE_H
#define HPCPROF_UNWIND_BRIDGE_H

#include "agent/unwind/step.h"

struct extent {
    uint64_t start;
    uint64_t end;
};

/* The addresses in the process of the function at 'pc', by its tables. */
bool bridge_find_function(struct space *space, uint64_t pc,
                          struct extent *extent);

/* Walk on as far as possible, over any frames without tables. Unless that is
 * to the outermost frame, the walk ends at the first of them.
 */
enum step bridge_walk(struct walker *walker, struct position *at);

#endif
