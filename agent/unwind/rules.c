/* rules.c - the interpreter of DWARF's call frame instructions. */
#include "agent/unwind/rules.h"

/* DW_CFA_*. The last three carry an operand in their low six bits. */
enum {
    CFA_NOP = 0x00,
    CFA_SET_LOC = 0x01,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE = 0x2e,
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

#define EMBEDDED_OPERAND 0x3fU

struct machine {
    const struct entry *entry;
    struct cursor code;
    uint64_t location;
    struct rules *rules;
    struct rules_scratch *scratch;
    unsigned depth;
};

static uint64_t unsigned_offset(struct machine *m)
{
    return cursor_uleb(&m->code) * m->entry->data_factor;
}

static uint64_t signed_offset(struct machine *m)
{
    return cursor_sleb(&m->code) * m->entry->data_factor;
}

static uint64_t skip_expression(struct machine *m)
{
    uint64_t address = m->code.rest.address;

    cursor_take(&m->code, cursor_uleb(&m->code));
    return address;
}

static uint32_t register_number(struct machine *m)
{
    uint64_t number = cursor_uleb(&m->code);

    return number < REGISTER_COUNT ? number : REGISTER_COUNT;
}

static struct rule rule_of(enum rule_kind kind, uint64_t operand)
{
    return (struct rule){.kind = kind, .operand = operand};
}

static struct rule read_rule(struct machine *m, unsigned op, uint32_t number)
{
    switch (op) {
    case CFA_OFFSET_EXTENDED:
        return rule_of(RULE_AT_OFFSET, unsigned_offset(m));
    case CFA_OFFSET_EXTENDED_SF:
        return rule_of(RULE_AT_OFFSET, signed_offset(m));
    case CFA_VAL_OFFSET:
        return rule_of(RULE_IS_OFFSET, unsigned_offset(m));
    case CFA_VAL_OFFSET_SF:
        return rule_of(RULE_IS_OFFSET, signed_offset(m));
    case CFA_EXPRESSION:
        return rule_of(RULE_AT_EXPRESSION, skip_expression(m));
    case CFA_VAL_EXPRESSION:
        return rule_of(RULE_IS_EXPRESSION, skip_expression(m));
    case CFA_REGISTER:
        return (struct rule){.kind = RULE_IS_REGISTER,
                             .number = register_number(m)};
    case CFA_UNDEFINED:
        return rule_of(RULE_UNDEFINED, 0);
    case CFA_SAME_VALUE:
        return rule_of(RULE_SAME, 0);
    case CFA_RESTORE_EXTENDED:
        return m->scratch->initial.registers[number % REGISTER_COUNT];
    default:
        m->code.failed = true;
        return rule_of(RULE_UNDEFINED, 0);
    }
}

/* Rules for vector registers are read and dropped. */
static void define_register(struct machine *m, unsigned op, uint32_t number)
{
    struct rule rule = read_rule(m, op, number);

    if (number < REGISTER_COUNT)
        m->rules->registers[number] = rule;
}

static void define_cfa(struct machine *m, unsigned op)
{
    struct rule *cfa = &m->rules->cfa;

    if (op == CFA_DEF_CFA || op == CFA_DEF_CFA_SF ||
        op == CFA_DEF_CFA_REGISTER) {
        cfa->kind = RULE_IS_REGISTER;
        cfa->number = register_number(m);
    }
    if (op == CFA_DEF_CFA || op == CFA_DEF_CFA_OFFSET)
        cfa->operand = cursor_uleb(&m->code);
    else if (op != CFA_DEF_CFA_REGISTER)
        cfa->operand = signed_offset(m);
}

static void advance(struct machine *m, uint64_t distance)
{
    m->location += distance * m->entry->code_factor;
}

static void remember(struct machine *m)
{
    if (m->depth == RULES_REMEMBERED)
        m->code.failed = true;
    else
        m->scratch->remembered[m->depth++] = *m->rules;
}

static void recall(struct machine *m)
{
    if (m->depth == 0)
        m->code.failed = true;
    else
        *m->rules = m->scratch->remembered[--m->depth];
}

static void execute_extended(struct machine *m, unsigned op)
{
    switch (op) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: /* signatures are stripped in any case */
        break;
    case CFA_GNU_ARGS_SIZE:
        cursor_uleb(&m->code);
        break;
    case CFA_SET_LOC:
        m->location = cursor_pointer(&m->code, m->entry->pointer_encoding);
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        advance(m, cursor_unsigned(&m->code, 1U << (op - CFA_ADVANCE_LOC1)));
        break;
    case CFA_REMEMBER_STATE:
        remember(m);
        break;
    case CFA_RESTORE_STATE:
        recall(m);
        break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
        define_cfa(m, op);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        m->rules->cfa = rule_of(RULE_IS_EXPRESSION, skip_expression(m));
        break;
    default:
        define_register(m, op, register_number(m));
    }
}

static bool run(struct machine *m, struct cursor code, uint64_t address)
{
    m->code = code;
    while (cursor_has_more(&m->code) && m->location <= address) {
        unsigned op = cursor_unsigned(&m->code, 1);
        unsigned operand = op & EMBEDDED_OPERAND;

        if (op - operand == CFA_ADVANCE_LOC)
            advance(m, operand);
        else if (op - operand == CFA_OFFSET)
            define_register(m, CFA_OFFSET_EXTENDED, operand);
        else if (op - operand == CFA_RESTORE)
            define_register(m, CFA_RESTORE_EXTENDED, operand);
        else
            execute_extended(m, op);
    }
    return !m->code.failed;
}

bool rules_at(struct rules *rules, const struct entry *entry, uint64_t address,
              struct rules_scratch *scratch)
{
    struct machine m = {.entry = entry,
                        .location = entry->start,
                        .rules = rules,
                        .scratch = scratch};

    *rules = (struct rules){.cfa.kind = RULE_UNDEFINED};
    scratch->initial = *rules;
    if (!run(&m, entry->common_program, address))
        return false;
    scratch->initial = *rules;
    return run(&m, entry->program, address);
}
