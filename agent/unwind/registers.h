/* registers.h - a thread's registers, by their DWARF numbers. */
#ifndef HPCPROF_UNWIND_REGISTERS_H
#define HPCPROF_UNWIND_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
enum {
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_RETURN = 16, /* a column of the tables, and no real register */
    REGISTER_COUNT = 17,
    REGISTERS_KEPT = 7,
};
/* AX to IP, and R8 to R15. */
#define REGISTERS_PERF_MASK UINT64_C(0xff01ff)
#elif defined(__aarch64__)
enum {
    REGISTER_FP = 29,
    REGISTER_RETURN = 30,
    REGISTER_SP = 31,
    REGISTER_COUNT = 32,
    REGISTERS_KEPT = 12,
};
/* X0 to X30, SP and PC. */
#define REGISTERS_PERF_MASK UINT64_C(0x1ffffffff)
#else
#error "hpcprof unwinds stacks on x86-64 and aarch64 only"
#endif

struct registers {
    uint64_t pc;
    uint32_t known; /* a bit for each of 'values' */
    uint64_t values[REGISTER_COUNT];
};

/* Those that a function keeps for its caller, and the return address. */
extern const uint8_t registers_kept[REGISTERS_KEPT];

static inline bool registers_know(const struct registers *regs, uint64_t number)
{
    return number < REGISTER_COUNT && (regs->known >> number & 1);
}

static inline void registers_set(struct registers *regs, unsigned number,
                                 uint64_t value)
{
    regs->values[number] = value;
    regs->known |= UINT32_C(1) << number;
}

/* From a signal handler's third argument. Safe in a signal handler. */
void registers_from_context(struct registers *regs, const ucontext_t *context);

/* Of a thread that sleeps. 'arguments' are its system call's six, or NULL. */
void registers_from_sleep(struct registers *regs, uint64_t sp, uint64_t pc,
                          const uint64_t *arguments);

/* From the values that follow the ABI word in a perf sample whose event has
 * sample_regs_user = REGISTERS_PERF_MASK.
 */
void registers_from_perf(struct registers *regs, const uint64_t *values);

#endif
