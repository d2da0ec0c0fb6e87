/* expression.h - DWARF expressions, as unwind tables use them. */
#ifndef HPCPROF_UNWIND_EXPRESSION_H
#define HPCPROF_UNWIND_EXPRESSION_H

#include "agent/unwind/space.h"

/* Evaluate the sized expression at 'code', with 'first' on its stack. Fails on
 * an unknown register or operation. Safe in a signal handler.
 */
bool expression_evaluate(struct cursor code, uint64_t first,
                         const struct registers *regs, struct space *space,
                         uint64_t *result);

#endif
