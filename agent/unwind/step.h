/* step.h - from one frame to its caller's, within the walker. */
#ifndef HPCPROF_UNWIND_STEP_H
#define HPCPROF_UNWIND_STEP_H

#include "agent/unwind/walker.h"

struct position {
    struct registers regs;
    bool interrupted; /* the pc is not a return address */
};

enum step {
    STEP_TAKEN,
    STEP_OUTERMOST,
    STEP_FAILED,
    STEP_NO_TABLES, /* no entry covers the function */
    STEP_NO_FP,     /* its rules need the frame pointer, which is unknown */
};

/* A call may be its function's last instruction, so look inside the call. */
static inline uint64_t position_pc(const struct position *at)
{
    return at->regs.pc - !at->interrupted;
}

/* Add the frame at 'at' to the walker's, and move on by the tables. 'at' is
 * left as it was for STEP_NO_TABLES and STEP_NO_FP.
 */
enum step step_by_tables(struct walker *walker, struct position *at);

/* Move to the return address in REGISTER_RETURN, in a frame that was reached
 * from one with stack pointer 'old_sp'.
 */
enum step step_return(struct position *at, uint64_t old_sp);

#endif
