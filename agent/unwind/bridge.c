/* bridge.c - walking over the frames that tables cannot explain. */
#include "agent/unwind/bridge.h"

#include "agent/unwind/machine.h"

/* This bounds the time of a walk. */
#define MAX_LAYOUT_TRIALS 96

/* Code without tables is taken to start at most this far from its pc. */
#define MAX_FUNCTION_BYTES (UINT64_C(256) << 10)

/* glibc ends the entry of clone this early, since two threads return there. */
#define MAX_TAIL_BYTES 32

bool bridge_find_function(struct space *space, uint64_t pc,
                          struct extent *extent)
{
    struct loaded loaded;
    struct entry entry;

    if (!space->find(space, pc, &loaded) ||
        !tables_find(loaded.tables, pc - loaded.bias, &entry))
        return false;
    extent->start = entry.start + loaded.bias;
    extent->end = entry.end + loaded.bias;
    return true;
}

/* A call to another function that has tables did not lead straight to 'pc': a
 * frame has been skipped, or the address is a stale one.
 */
static bool may_have_called(struct space *space, uint64_t return_address,
                            uint64_t pc, bool in_leaf_stub)
{
    struct extent extent;
    struct loaded loaded;
    uint64_t callee;

    if (!machine_follows_call(space, return_address, &callee))
        return false;
    if (!callee || in_leaf_stub)
        return true;
    if (bridge_find_function(space, callee, &extent))
        return pc - extent.end < MAX_TAIL_BYTES;
    return !space->find(space, pc, &loaded) ||
           pc - callee + MAX_FUNCTION_BYTES < 2 * MAX_FUNCTION_BYTES;
}

static bool assume(struct space *space, struct position *at, enum layout layout)
{
    bool frameless = layout == LAYOUT_NONE;
    uint64_t old_sp = at->regs.values[REGISTER_SP];
    uint64_t pc = at->regs.pc;

    return (at->interrupted || !frameless) &&
           machine_assume(space, &at->regs, layout) &&
           step_return(at, old_sp) == STEP_TAKEN &&
           may_have_called(space, at->regs.pc, pc,
                           frameless && machine_in_stub(space, pc));
}

static enum step follow_tables(struct walker *walker, struct position *at)
{
    enum step step;

    do
        step = step_by_tables(walker, at);
    while (step == STEP_TAKEN);
    return step;
}

/* A layout that leads nowhere is taken back for the next, unless it led to
 * another frame without tables.
 */
enum step bridge_walk(struct walker *walker, struct position *at)
{
    enum step step = follow_tables(walker, at);
    unsigned certain_depth = walker->depth;
    unsigned trials = 0;

    while (step == STEP_NO_TABLES && trials < MAX_LAYOUT_TRIALS) {
        const struct position gap = *at;
        unsigned depth = walker->depth;

        step = STEP_FAILED;
        for (enum layout layout = 0;
             layout < LAYOUT_COUNT && step == STEP_FAILED; layout++, trials++) {
            *at = gap;
            walker->depth = depth;
            if (assume(walker->space, at, layout))
                step = follow_tables(walker, at);
        }
    }
    if (step != STEP_OUTERMOST && walker->depth != certain_depth) {
        walker->depth = certain_depth;
        return STEP_FAILED;
    }
    return step;
}
