/* expression.c - DWARF expressions, as unwind tables use them.
 *
 * They describe the PLT, signal frames and realigned stacks. None of those
 * branches, so there is no jump here, and each expression ends.
 */
#include "agent/unwind/expression.h"

/* DW_OP_* */
enum {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08,
    OP_CONST8S = 0x0f,
    OP_CONSTU = 0x10,
    OP_CONSTS = 0x11,
    OP_DUP = 0x12,
    OP_DROP = 0x13,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_MUL = 0x1e,
    OP_OR = 0x21,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_SHR = 0x25,
    OP_EQ = 0x29,
    OP_GE = 0x2a,
    OP_GT = 0x2b,
    OP_LE = 0x2c,
    OP_LT = 0x2d,
    OP_NE = 0x2e,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
};

#define STACK_WORDS 8

struct machine {
    struct cursor code; /* whose 'failed' stands for every failure */
    const struct registers *regs;
    struct space *space;
    unsigned depth;
    uint64_t stack[STACK_WORDS];
};

static uint64_t fail(struct machine *m)
{
    m->code.failed = true;
    return 0;
}

static void push(struct machine *m, uint64_t value)
{
    if (m->depth == STACK_WORDS)
        fail(m);
    else
        m->stack[m->depth++] = value;
}

static uint64_t pop(struct machine *m)
{
    return m->depth > 0 ? m->stack[--m->depth] : fail(m);
}

static uint64_t combine(struct machine *m, unsigned op)
{
    uint64_t b = pop(m);
    uint64_t a = pop(m);

    switch (op) {
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_PLUS:
        return a + b;
    case OP_MINUS:
        return a - b;
    case OP_MUL:
        return a * b;
    case OP_SHL:
        return b < 64 ? a << b : 0;
    case OP_SHR:
        return b < 64 ? a >> b : 0;
    case OP_EQ:
        return a == b;
    case OP_NE:
        return a != b;
    case OP_GE:
        return (int64_t)a >= (int64_t)b;
    case OP_GT:
        return (int64_t)a > (int64_t)b;
    case OP_LE:
        return (int64_t)a <= (int64_t)b;
    case OP_LT:
        return (int64_t)a < (int64_t)b;
    default:
        return fail(m);
    }
}

/* The eight sized constants alternate between unsigned and signed. */
static uint64_t sized_constant(struct machine *m, unsigned variant)
{
    unsigned size = 1U << variant / 2;

    return variant % 2 ? cursor_signed(&m->code, size)
                       : cursor_unsigned(&m->code, size);
}

static uint64_t register_value(struct machine *m, unsigned number)
{
    uint64_t offset = cursor_sleb(&m->code);

    return registers_know(m->regs, number) ? m->regs->values[number] + offset
                                           : fail(m);
}

/* Takes an operation's operands off the stack, and returns its result. */
static uint64_t compute(struct machine *m, unsigned op)
{
    uint64_t value;

    if (op >= OP_LIT0 && op <= OP_LIT31)
        return op - OP_LIT0;
    if (op >= OP_BREG0 && op <= OP_BREG31)
        return register_value(m, op - OP_BREG0);
    if (op >= OP_CONST1U && op <= OP_CONST8S)
        return sized_constant(m, op - OP_CONST1U);
    switch (op) {
    case OP_CONSTU:
        return cursor_uleb(&m->code);
    case OP_CONSTS:
        return cursor_sleb(&m->code);
    case OP_PLUS_UCONST:
        return pop(m) + cursor_uleb(&m->code);
    case OP_DEREF:
        return m->space->read_word(m->space, pop(m), &value) ? value : fail(m);
    case OP_DUP:
        value = pop(m);
        push(m, value);
        return value;
    default:
        return combine(m, op);
    }
}

bool expression_evaluate(struct cursor code, uint64_t first,
                         const struct registers *regs, struct space *space,
                         uint64_t *result)
{
    uint64_t size = cursor_uleb(&code);
    struct machine m = {
        .code = cursor_take(&code, size), .regs = regs, .space = space};

    push(&m, first);
    while (cursor_has_more(&m.code)) {
        unsigned op = cursor_unsigned(&m.code, 1);

        if (op == OP_DROP)
            pop(&m);
        else
            push(&m, compute(&m, op));
    }
    *result = pop(&m);
    return !m.code.failed;
}
