/* step.c - from one frame to its caller's, by the tables. */
#include "agent/unwind/step.h"

#include "agent/unwind/expression.h"
#include "agent/unwind/machine.h"

/* The dynamic loader's start-up code has no tables, and is no longer. */
#define ENTRY_CODE_BYTES 0x50

enum step step_return(struct position *at, uint64_t old_sp)
{
    struct registers *regs = &at->regs;
    uint64_t sp = regs->values[REGISTER_SP];

    /* Only a function that has called nothing can do without a frame. */
    if (!registers_know(regs, REGISTER_RETURN) || sp < old_sp ||
        (sp == old_sp && !at->interrupted))
        return STEP_FAILED;
    regs->pc = machine_strip(regs->values[REGISTER_RETURN]);
    regs->known &= ~(UINT32_C(1) << REGISTER_RETURN);
    at->interrupted = false;
    return regs->pc ? STEP_TAKEN : STEP_FAILED;
}

static enum step lacking(unsigned number)
{
    return number == REGISTER_FP ? STEP_NO_FP : STEP_FAILED;
}

static enum step apply_plain(struct space *space, struct position *at,
                             const struct plain_rules *plain)
{
    struct registers *regs = &at->regs;
    uint64_t old_sp = regs->values[REGISTER_SP];
    uint32_t known = 0;
    uint64_t cfa;

    if (plain->outermost)
        return STEP_OUTERMOST;
    if (!registers_know(regs, plain->cfa_register))
        return lacking(plain->cfa_register);
    cfa = regs->values[plain->cfa_register] + plain->cfa_offset;
    for (unsigned i = 0; i < REGISTERS_KEPT; i++) {
        unsigned number = registers_kept[i];
        uint64_t slot = cfa + 8 * plain->saved_at[i];

        /* x86-64's tables still name a slot after the epilogue has popped it,
         * and a stack copy starts above that.
         */
        if (plain->saved_at[i] &&
            space->read_word(space, slot, &regs->values[number]))
            known |= UINT32_C(1) << number;
        else if (!plain->saved_at[i] || (at->interrupted && slot < old_sp))
            known |= regs->known & UINT32_C(1) << number;
    }
    regs->known = known;
    registers_set(regs, REGISTER_SP, cfa);
    return step_return(at, old_sp);
}

static bool evaluate(struct space *space, const struct tables *tables,
                     const struct registers *regs, const struct rule *rule,
                     uint64_t cfa, uint64_t *value)
{
    switch (rule->kind) {
    case RULE_AT_OFFSET:
        return space->read_word(space, cfa + rule->operand, value);
    case RULE_IS_OFFSET:
        *value = cfa + rule->operand;
        return true;
    case RULE_IS_REGISTER:
        if (!registers_know(regs, rule->number))
            return false;
        *value = regs->values[rule->number] + rule->operand;
        return true;
    case RULE_AT_EXPRESSION:
    case RULE_IS_EXPRESSION:
        return expression_evaluate(cursor_at(&tables->frames, rule->operand),
                                   cfa, regs, space, value) &&
               (rule->kind == RULE_IS_EXPRESSION ||
                space->read_word(space, *value, value));
    default:
        return false;
    }
}

static enum step apply_general(struct walker *walker, struct position *at,
                               const struct tables *tables, bool signal_frame)
{
    const struct rules *rules = &walker->rules;
    const struct registers old = at->regs;
    uint64_t value;
    uint64_t cfa;

    if (!evaluate(walker->space, tables, &old, &rules->cfa, 0, &cfa))
        return registers_know(&old, REGISTER_FP) ? STEP_FAILED : STEP_NO_FP;
    registers_set(&at->regs, REGISTER_SP, cfa);
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        const struct rule *rule = &rules->registers[i];

        if (evaluate(walker->space, tables, &old, rule, cfa, &value))
            registers_set(&at->regs, i, value);
        else if (rule->kind != RULE_SAME)
            at->regs.known &= ~(UINT32_C(1) << i);
    }
    if (!registers_know(&at->regs, REGISTER_SP) ||
        !registers_know(&at->regs, REGISTER_RETURN))
        return STEP_FAILED;
    if (!signal_frame)
        return step_return(at, old.values[REGISTER_SP]);
    at->regs.pc = at->regs.values[REGISTER_RETURN];
    at->interrupted = true;
    return STEP_TAKEN;
}

static bool leave_signal_frame(struct space *space, struct position *at)
{
    if (!machine_leave_signal_frame(space, &at->regs))
        return false;
    at->interrupted = true;
    return true;
}

static enum step step_otherwise(struct space *space, struct position *at)
{
    uint64_t old_sp = at->regs.values[REGISTER_SP];

    if (!space->step_otherwise ||
        !space->step_otherwise(space, &at->regs, position_pc(at)))
        return STEP_FAILED;
    return step_return(at, old_sp);
}

static enum step step_in_module(struct walker *walker, struct position *at,
                                const struct loaded *loaded, uint64_t address)
{
    uint64_t key = (uint64_t)loaded->id << 40 ^ address;
    struct plain_rules plain;
    struct entry entry;
    bool found;

    if (cache_get(walker->cache, key, &plain))
        return apply_plain(walker->space, at, &plain);
    found = tables_find(loaded->tables, address, &entry);
    if ((!found || entry.is_signal_frame) &&
        leave_signal_frame(walker->space, at))
        return STEP_TAKEN;
    if (!found)
        return loaded->entry && address - loaded->entry < ENTRY_CODE_BYTES
                   ? STEP_OUTERMOST
                   : STEP_NO_TABLES;
    if (!rules_at(&walker->rules, &entry, address, &walker->scratch))
        return step_otherwise(walker->space, at);
    if (entry.is_signal_frame || !plain_rules_pack(&plain, &walker->rules))
        return apply_general(walker, at, loaded->tables, entry.is_signal_frame);
    cache_put(walker->cache, key, &plain);
    return apply_plain(walker->space, at, &plain);
}

enum step step_by_tables(struct walker *walker, struct position *at)
{
    struct space *space = walker->space;
    uint64_t pc = position_pc(at);
    struct place *place;
    struct loaded loaded;

    if (walker->depth == WALKER_MAX_FRAMES)
        return STEP_FAILED;
    place = &walker->frames[walker->depth++];
    if (!space->find(space, pc, &loaded)) {
        *place = (struct place){0};
        return leave_signal_frame(space, at) ? STEP_TAKEN : STEP_NO_TABLES;
    }
    *place = (struct place){.address = pc - loaded.bias, .module = loaded.id};
    return step_in_module(walker, at, &loaded, place->address);
}
