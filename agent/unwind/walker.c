/* walker.c - whole walks, and bridging the frames that tables cannot.
 *
 * A bridge is a hypothesis about where one frame ends. It stands only if its
 * return address follows a call that can lead to the function, and if the walk
 * then reaches the outermost frame. Otherwise the stack stays incomplete.
 */
#include "agent/unwind/walker.h"

#include "agent/unwind/machine.h"
#include "agent/unwind/step.h"

/* These bound the time of a walk, and the stack that it needs. */
#define MAX_LAYOUT_TRIALS 96
#define MAX_SCAN_TRIALS 64
#define MAX_SCAN_BYTES (UINT64_C(4) << 20)

/* Code without tables is taken to start at most this far from its pc. */
#define MAX_FUNCTION_BYTES (UINT64_C(256) << 10)

/* glibc ends the entry of clone this early, since two threads return there. */
#define MAX_TAIL_BYTES 32

struct extent {
    uint64_t start;
    uint64_t end;
};

static bool find_entry(struct space *space, uint64_t pc, struct extent *extent)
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
    if (find_entry(space, callee, &extent))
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

/* Walk on, over any frames without tables. A layout that leads nowhere is taken
 * back for the next, unless it led to another such frame.
 */
static enum step follow_layouts(struct walker *walker, struct position *at)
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

/* The search for the frame of a function whose frame pointer is unknown. */
struct scan {
    struct position gap;
    unsigned depth; /* of the walk, before the function's frame */
    struct extent function;
    unsigned trials;
};

/* A slot may be left over from a deeper call of the function, long returned.
 * The walk from there then passes the live frame's return address, and takes
 * it for another function's.
 */
static bool passes_live_frame(struct walker *walker, const struct scan *scan,
                              struct position at, bool direct)
{
    unsigned depth = walker->depth;
    bool passes = false;
    uint64_t callee;

    walker->depth = scan->depth;
    for (unsigned i = 0; !passes; i++) {
        bool is_function = position_pc(&at) >= scan->function.start &&
                           position_pc(&at) < scan->function.end;

        if (step_by_tables(walker, &at) != STEP_TAKEN)
            break;
        passes = is_function
                     ? i > 0 && !direct
                     : machine_follows_call(walker->space, at.regs.pc,
                                            &callee) &&
                           callee == scan->function.start;
    }
    walker->depth = depth;
    return passes;
}

/* Whether 'slot' holds the function's return address, beside its caller's frame
 * pointer.
 */
static bool try_slot(struct walker *walker, struct scan *scan, uint64_t slot,
                     uint64_t word, bool direct)
{
    struct space *space = walker->space;
    struct position start;
    struct position at;
    uint64_t callee;

    word = machine_strip(word);
    if (!space->is_code(space, word) ||
        !machine_follows_call(space, word, &callee) ||
        callee != (direct ? scan->function.start : 0))
        return false;
    scan->trials++;
    start = scan->gap;
    registers_set(&start.regs, REGISTER_FP, slot - 8);
    at = start;
    walker->depth = scan->depth;
    return follow_layouts(walker, &at) == STEP_OUTERMOST &&
           !passes_live_frame(walker, scan, start, direct);
}

static bool scan_stack(struct walker *walker, struct scan *scan, bool direct)
{
    uint64_t sp = scan->gap.regs.values[REGISTER_SP];
    uint64_t word;

    for (uint64_t slot = sp + 8;
         slot - sp < MAX_SCAN_BYTES && scan->trials < MAX_SCAN_TRIALS &&
         walker->space->read_word(walker->space, slot, &word);
         slot += 8)
        if (try_slot(walker, scan, slot, word, direct))
            return true;
    return false;
}

/* Of a sleeping thread, /proc tells only the stack pointer and the pc. */
static bool recover_fp(struct walker *walker, const struct position *gap)
{
    struct scan scan = {.gap = *gap, .depth = walker->depth - 1};

    if (walker->space->is_code &&
        find_entry(walker->space, position_pc(gap), &scan.function) &&
        (scan_stack(walker, &scan, true) || scan_stack(walker, &scan, false)))
        return true;
    walker->depth = scan.depth + 1;
    return false;
}

bool walker_walk(struct walker *walker, const struct registers *regs)
{
    struct position at = {.regs = *regs, .interrupted = true};
    enum step step;

    walker->depth = 0;
    step = follow_layouts(walker, &at);
    return step == STEP_OUTERMOST ||
           (step == STEP_NO_FP && recover_fp(walker, &at));
}
