/* machine.h - what the walker knows of the instruction set.
 *
 * All of this is safe in a signal handler.
 */
#ifndef HPCPROF_UNWIND_MACHINE_H
#define HPCPROF_UNWIND_MACHINE_H

#include "agent/unwind/space.h"

/* Whether a call instruction ends at 'return_address'. 'callee' gets where it
 * leads, through the PLT too; 0 if only a register knew.
 */
bool machine_follows_call(struct space *space, uint64_t return_address,
                          uint64_t *callee);

/* Whether 'pc' is in an entry of the PLT, which only passes a call on. */
bool machine_in_stub(struct space *space, uint64_t pc);

/* A saved return address without its pointer authentication code. */
uint64_t machine_strip(uint64_t return_address);

/* If regs->pc is in a signal trampoline that has no usable tables, load the
 * registers of the interrupted code.
 */
bool machine_leave_signal_frame(struct space *space, struct registers *regs);

/* The ways in which a function without tables may have laid out its frame. */
enum layout {
    LAYOUT_NONE,    /* it has not touched the stack */
    LAYOUT_MINIMAL, /* it has made the least room that a call needs */
    LAYOUT_RECORD,  /* the frame pointer leads to the saved one */
    LAYOUT_COUNT,
};

/* Set the caller's stack and frame pointers and REGISTER_RETURN, as they would
 * be under 'layout'.
 */
bool machine_assume(struct space *space, struct registers *regs,
                    enum layout layout);

#endif
