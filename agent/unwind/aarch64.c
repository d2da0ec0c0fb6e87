/* aarch64.c - the registers and instructions of 64-bit Arm. */
#include "agent/unwind/machine.h"

#ifdef __aarch64__

#include <signal.h>

const uint8_t registers_kept[REGISTERS_KEPT] = {
    19, 20, 21, 22, 23, 24, 25, 26, 27, 28, REGISTER_FP, REGISTER_RETURN};

void registers_from_context(struct registers *regs, const ucontext_t *context)
{
    regs->known = 0;
    for (unsigned i = 0; i < REGISTER_SP; i++)
        registers_set(regs, i, context->uc_mcontext.regs[i]);
    registers_set(regs, REGISTER_SP, context->uc_mcontext.sp);
    regs->pc = context->uc_mcontext.pc;
}

void registers_from_sleep(struct registers *regs, uint64_t sp, uint64_t pc,
                          const uint64_t *arguments)
{
    *regs = (struct registers){.pc = pc};
    for (unsigned i = 0; arguments && i < 6; i++)
        registers_set(regs, i, arguments[i]);
    registers_set(regs, REGISTER_SP, sp);
}

void registers_from_perf(struct registers *regs, const uint64_t *values)
{
    regs->known = 0;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        registers_set(regs, i, values[i]);
    regs->pc = values[REGISTER_COUNT];
}

#define IS_BL(op) (((op)&0xfc000000) == 0x94000000)
#define IS_BLR(op) (((op)&0xfefff000) == 0xd63f0000) /* authenticating too */
#define IS_ADRP_X16(op) (((op)&0x9f00001f) == 0x90000010)
#define IS_LDR_X17_X16(op) (((op)&0xffc003ff) == 0xf9400211)
#define PLT_ENTRY_BYTES 16
#define BTI_C 0xd503245f
#define MOV_X8_SIGRETURN 0xd2801168
#define SVC_0 0xd4000001

static uint64_t signed_field(uint32_t op, unsigned lowest, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);

    return ((op >> lowest & (2 * sign - 1)) ^ sign) - sign;
}

static bool resolve_plt(struct space *space, uint64_t *callee)
{
    uint32_t code[3];
    uint64_t page;
    unsigned at;

    if (!space->read_code(space, *callee, code, sizeof(code)))
        return false;
    at = code[0] == BTI_C;
    if (!IS_ADRP_X16(code[at]) || !IS_LDR_X17_X16(code[at + 1]))
        return true;
    page = ((*callee + 4 * at) >> 12) + (signed_field(code[at], 5, 19) << 2) +
           (code[at] >> 29 & 3);
    if (!space->read_code(space,
                          (page << 12) + 8 * (code[at + 1] >> 10 & 0xfff),
                          callee, sizeof(*callee)))
        *callee = 0;
    return true;
}

bool machine_follows_call(struct space *space, uint64_t return_address,
                          uint64_t *callee)
{
    uint32_t op;

    *callee = 0;
    if (return_address % 4 ||
        !space->read_code(space, return_address - 4, &op, sizeof(op)))
        return false;
    if (!IS_BL(op))
        return IS_BLR(op);
    *callee = return_address - 4 + 4 * signed_field(op, 0, 26);
    return resolve_plt(space, callee);
}

bool machine_in_stub(struct space *space, uint64_t pc)
{
    for (uint64_t start = pc; pc - start < PLT_ENTRY_BYTES; start -= 4) {
        uint64_t callee = start;

        if (resolve_plt(space, &callee) && callee != start)
            return true;
    }
    return false;
}

/* Linux maps code below 2^48 unless a program asks for more. */
uint64_t machine_strip(uint64_t return_address)
{
    return return_address & ((UINT64_C(1) << 48) - 1);
}

static bool is_trampoline(struct space *space, uint64_t pc)
{
    uint32_t code[3];

    return space->read_code(space, pc - 4, code, sizeof(code)) &&
           ((code[1] == MOV_X8_SIGRETURN && code[2] == SVC_0) ||
            (code[0] == MOV_X8_SIGRETURN && code[1] == SVC_0));
}

/* The kernel pushes a siginfo and a context, which has perf's order. */
bool machine_leave_signal_frame(struct space *space, struct registers *regs)
{
    uint64_t saved = regs->values[REGISTER_SP] + sizeof(siginfo_t) +
                     offsetof(ucontext_t, uc_mcontext.regs);
    uint64_t values[REGISTER_COUNT + 1];

    if (!is_trampoline(space, regs->pc))
        return false;
    for (unsigned i = 0; i <= REGISTER_COUNT; i++)
        if (!space->read_word(space, saved + 8 * i, &values[i]))
            return false;
    registers_from_perf(regs, values);
    return true;
}

bool machine_assume(struct space *space, struct registers *regs,
                    enum layout layout)
{
    unsigned base = layout == LAYOUT_RECORD ? REGISTER_FP : REGISTER_SP;
    uint64_t record = regs->values[base];
    uint64_t fp;
    uint64_t lr;

    if (layout == LAYOUT_NONE)
        return registers_know(regs, REGISTER_RETURN);
    if (!registers_know(regs, base) || !space->read_word(space, record, &fp) ||
        !space->read_word(space, record + 8, &lr))
        return false;
    registers_set(regs, REGISTER_FP, fp);
    registers_set(regs, REGISTER_RETURN, lr);
    registers_set(regs, REGISTER_SP, record + 16);
    return true;
}

#endif
