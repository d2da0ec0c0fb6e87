/* x86_64.c - the registers and instructions of x86-64. */
#include "agent/unwind/machine.h"

#ifdef __x86_64__

#include <asm/perf_regs.h>
#include <string.h>

const uint8_t registers_kept[REGISTERS_KEPT] = {3,  REGISTER_FP,    12, 13, 14,
                                                15, REGISTER_RETURN};

/* The PLT's expression reads the program counter as REGISTER_RETURN. */
void registers_from_context(struct registers *regs, const ucontext_t *context)
{
    static const uint8_t order[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
        REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
        REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

    regs->known = 0;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        registers_set(regs, i, context->uc_mcontext.gregs[order[i]]);
    regs->pc = regs->values[REGISTER_RETURN];
}

/* vfork keeps its return address in the first argument. */
void registers_from_sleep(struct registers *regs, uint64_t sp, uint64_t pc,
                          const uint64_t *arguments)
{
    static const uint8_t order[] = {5, 4, 1, 10, 8, 9};

    *regs = (struct registers){.pc = pc};
    for (unsigned i = 0; arguments && i < sizeof(order); i++)
        registers_set(regs, order[i], arguments[i]);
    registers_set(regs, REGISTER_SP, sp);
    registers_set(regs, REGISTER_RETURN, pc);
}

void registers_from_perf(struct registers *regs, const uint64_t *values)
{
    /* R8 to R15 follow IP, since the mask leaves out those between. */
    static const uint8_t order[REGISTER_COUNT] = {
        PERF_REG_X86_AX,     PERF_REG_X86_DX,     PERF_REG_X86_CX,
        PERF_REG_X86_BX,     PERF_REG_X86_SI,     PERF_REG_X86_DI,
        PERF_REG_X86_BP,     PERF_REG_X86_SP,     PERF_REG_X86_IP + 1,
        PERF_REG_X86_IP + 2, PERF_REG_X86_IP + 3, PERF_REG_X86_IP + 4,
        PERF_REG_X86_IP + 5, PERF_REG_X86_IP + 6, PERF_REG_X86_IP + 7,
        PERF_REG_X86_IP + 8, PERF_REG_X86_IP};

    regs->known = 0;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        registers_set(regs, i, values[order[i]]);
    regs->pc = regs->values[REGISTER_RETURN];
}

enum {
    OPCODE_CALL = 0xe8,
    OPCODE_INDIRECT = 0xff, /* the next byte chooses between call and jump */
    MODRM_CALL_RIP = 0x15,
    MODRM_JUMP_RIP = 0x25,
    PREFIX_BND = 0xf2,
    LONGEST_CALL = 7,
};

/* What the displacement at 'bytes' gives in an instruction that ends there. */
static uint64_t displaced(uint64_t end, const uint8_t *bytes)
{
    int32_t displacement;

    memcpy(&displacement, bytes, sizeof(displacement));
    return end + displacement;
}

static uint64_t read_got(struct space *space, uint64_t slot)
{
    uint64_t target;

    return space->read_code(space, slot, &target, sizeof(target)) ? target : 0;
}

static bool resolve_plt(struct space *space, uint64_t *callee)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    uint8_t code[11];
    unsigned at;

    if (!space->read_code(space, *callee, code, sizeof(code)))
        return false;
    at = memcmp(code, endbr64, sizeof(endbr64)) == 0 ? sizeof(endbr64) : 0;
    at += code[at] == PREFIX_BND;
    if (code[at] == OPCODE_INDIRECT && code[at + 1] == MODRM_JUMP_RIP)
        *callee = read_got(space, displaced(*callee + at + 6, code + at + 2));
    return true;
}

/* The length of an indirect call at 'code', without prefixes; else 0. */
static unsigned indirect_call_length(const uint8_t *code)
{
    static const uint8_t displacement_bytes[] = {0, 1, 4, 0};
    unsigned mode = code[1] >> 6;
    unsigned base = code[1] & 7;
    bool indexed = mode != 3 && base == 4;

    if (code[0] != OPCODE_INDIRECT || (code[1] >> 3 & 7) != 2)
        return 0;
    if (indexed)
        base = code[2] & 7;
    return 2 + indexed + (!mode && base == 5 ? 4 : displacement_bytes[mode]);
}

bool machine_follows_call(struct space *space, uint64_t return_address,
                          uint64_t *callee)
{
    uint8_t code[LONGEST_CALL + 1] = {0};
    const uint8_t *end = code + LONGEST_CALL;

    if (!space->read_code(space, return_address - LONGEST_CALL, code,
                          LONGEST_CALL))
        return false;
    *callee = displaced(return_address, end - 4);
    if (end[-5] == OPCODE_CALL && resolve_plt(space, callee))
        return true;
    if (end[-6] == OPCODE_INDIRECT && end[-5] == MODRM_CALL_RIP) {
        *callee = read_got(space, *callee);
        return true;
    }
    *callee = 0;
    for (unsigned length = 2; length <= LONGEST_CALL; length++)
        if (indirect_call_length(end - length) == length)
            return true;
    return false;
}

bool machine_in_stub(struct space *space, uint64_t pc)
{
    uint64_t callee = pc;

    return resolve_plt(space, &callee) && callee != pc;
}

uint64_t machine_strip(uint64_t return_address)
{
    return return_address;
}

/* The trampoline is in libc, and its tables are right. */
bool machine_leave_signal_frame(struct space *space, struct registers *regs)
{
    (void)space;
    (void)regs;
    return false;
}

bool machine_assume(struct space *space, struct registers *regs,
                    enum layout layout)
{
    uint64_t slot = regs->values[REGISTER_SP];
    uint64_t word;

    if (layout == LAYOUT_MINIMAL)
        slot += 8;
    if (layout == LAYOUT_RECORD) {
        slot = regs->values[REGISTER_FP] + 8;
        if (!registers_know(regs, REGISTER_FP) ||
            !space->read_word(space, slot - 8, &word))
            return false;
        registers_set(regs, REGISTER_FP, word);
    }
    if (!space->read_word(space, slot, &word))
        return false;
    registers_set(regs, REGISTER_RETURN, word);
    registers_set(regs, REGISTER_SP, slot + 8);
    return true;
}

#endif
