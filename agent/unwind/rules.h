/* rules.h - how to recover a caller's registers at one instruction.
 *
 * The CFA is the stack pointer as it was before the call. All of this is safe
 * in a signal handler.
 */
#ifndef HPCPROF_UNWIND_RULES_H
#define HPCPROF_UNWIND_RULES_H

#include "agent/unwind/registers.h"
#include "agent/unwind/tables.h"

enum rule_kind {
    RULE_SAME,
    RULE_UNDEFINED,
    RULE_AT_OFFSET,     /* saved at CFA + operand */
    RULE_IS_OFFSET,     /* equal to CFA + operand */
    RULE_IS_REGISTER,   /* equal to register 'number' + operand */
    RULE_AT_EXPRESSION, /* operand: the ELF address of a sized expression */
    RULE_IS_EXPRESSION,
};

struct rule {
    uint32_t kind;
    uint32_t number;
    uint64_t operand;
};

struct rules {
    struct rule cfa;
    struct rule registers[REGISTER_COUNT];
};

#define RULES_REMEMBERED 4

/* Working memory, too large for a small signal stack. */
struct rules_scratch {
    struct rules initial;
    struct rules remembered[RULES_REMEMBERED];
};

/* Run an entry's programs up to an ELF address. */
bool rules_at(struct rules *rules, const struct entry *entry, uint64_t address,
              struct rules_scratch *scratch);

#endif
