/* walker.c - whole walks, and the search for registers that are not known.
 *
 * Of a sleeping thread, /proc shows neither the frame pointer nor the link
 * register. What is found for them must pass the tests of a bridge.
 */
#include "agent/unwind/walker.h"

#include "agent/unwind/bridge.h"
#include "agent/unwind/machine.h"

/* These bound the time of a search. */
#define MAX_SCAN_TRIALS 64
#define MAX_SCAN_BYTES (UINT64_C(4) << 20)
#define MAX_CALLER_FRAME_BYTES 1024
#define MAX_CALLER_BYTES 16384

/* Of the machines that have a link register. */
#define INSTRUCTION_BYTES 4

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
        passes = is_function ? i > 0 && !direct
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
    return bridge_walk(walker, &at) == STEP_OUTERMOST &&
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

static bool recover_fp(struct walker *walker, const struct position *gap)
{
    struct scan scan = {.gap = *gap, .depth = walker->depth - 1};

    if (walker->space->is_code &&
        bridge_find_function(walker->space, position_pc(gap), &scan.function) &&
        (scan_stack(walker, &scan, true) || scan_stack(walker, &scan, false)))
        return true;
    walker->depth = scan.depth + 1;
    return false;
}

static bool walk_from(struct walker *walker, const struct registers *regs)
{
    struct position at = {.regs = *regs, .interrupted = true};
    enum step step;

    walker->depth = 0;
    step = bridge_walk(walker, &at);
    return step == STEP_OUTERMOST ||
           (step == STEP_NO_FP && recover_fp(walker, &at));
}

/* Whether two steps from 'regs' return to 'word'. */
static bool leads_to(struct walker *walker, const struct registers *regs,
                     uint64_t word)
{
    struct position at = {.regs = *regs, .interrupted = true};

    walker->depth = 0;
    for (int i = 0; i < 2; i++)
        if (step_by_tables(walker, &at) != STEP_TAKEN)
            return false;
    return at.regs.pc == word;
}

/* 'word' may be the return address of the leaf's caller. The call before it
 * then names that function, whose first call of the leaf stands for the true
 * one.
 */
static bool try_caller(struct walker *walker, struct registers regs,
                       const struct extent *leaf, uint64_t word)
{
    struct space *space = walker->space;
    struct extent caller;
    uint64_t callee;

    if (!space->is_code(space, word) ||
        !machine_follows_call(space, word, &callee) || !callee ||
        !bridge_find_function(space, callee, &caller))
        return false;
    for (uint64_t link = caller.start + INSTRUCTION_BYTES;
         link <= caller.end && link - caller.start < MAX_CALLER_BYTES;
         link += INSTRUCTION_BYTES) {
        registers_set(&regs, REGISTER_RETURN, link);
        if (machine_follows_call(space, link, &callee) &&
            callee == leaf->start && leads_to(walker, &regs, word))
            return walk_from(walker, &regs);
    }
    return false;
}

/* For a function that never saves its return address, such as syscall(). */
static bool recover_link(struct walker *walker, const struct registers *regs)
{
    struct space *space = walker->space;
    uint64_t sp = regs->values[REGISTER_SP];
    struct extent leaf;
    uint64_t word;

    if (!space->is_code || !bridge_find_function(space, regs->pc, &leaf))
        return false;
    for (uint64_t slot = sp; slot - sp < MAX_CALLER_FRAME_BYTES &&
                             space->read_word(space, slot, &word);
         slot += 8)
        if (try_caller(walker, *regs, &leaf, machine_strip(word)))
            return true;
    walker->depth = 1;
    return false;
}

bool walker_walk(struct walker *walker, const struct registers *regs)
{
    return walk_from(walker, regs) ||
           (walker->depth == 1 && !registers_know(regs, REGISTER_RETURN) &&
            recover_link(walker, regs));
}
