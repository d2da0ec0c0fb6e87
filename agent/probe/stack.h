/* stack.h - unwinding the calling thread's own stack into the rank's tree.
 *
 * All of this is safe in a signal handler.
 */
#ifndef HPCPROF_PROBE_STACK_H
#define HPCPROF_PROBE_STACK_H

#include <setjmp.h>

#include "agent/probe/modules.h"
#include "agent/unwind/walker.h"

#define STACK_MODULES 64

/* Working memory for one thread at a time. It starts zeroed. */
struct stack_reader {
    struct space space; /* first, so that its functions find the rest */
    struct memory memory;
    uint32_t walks;
    uint32_t probe_id; /* the probe's own module, once it has been seen */
    volatile bool walking;
    sigjmp_buf escape;

    unsigned module_count;
    struct known_module {
        struct module_view view;
        uint32_t checked_in; /* the walk that last found it still loaded */
    } modules[STACK_MODULES];
    struct known_module *latest;

    struct walker walker;
};

/* The node of the stack at 'regs', without the probe's own frames. */
uint32_t stack_node(struct stack_reader *reader, const struct registers *regs);

/* The PLACE of some code; 0 if it is in no module. */
uint64_t stack_place(struct stack_reader *reader, uint64_t pc);

/* For the handler of a fault: abandon the walk in progress, if there is one.
 * Memory that was readable can be unmapped by another thread a moment later.
 */
void stack_escape(struct stack_reader *reader);

#endif
