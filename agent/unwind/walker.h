/* walker.h - unwinding a stack by the rules in .eh_frame.
 *
 * It takes no lock, allocates nothing, and reads memory only through a space,
 * so it is safe in a signal handler if the space is.
 */
#ifndef HPCPROF_UNWIND_WALKER_H
#define HPCPROF_UNWIND_WALKER_H

#include "agent/unwind/cache.h"
#include "agent/unwind/space.h"

#define WALKER_MAX_FRAMES 2048

/* An ELF address inside the interrupted instruction or the call instruction.
 * Code outside any module has module 0 and address 0.
 */
struct place {
    uint64_t address;
    uint32_t module; /* loaded.id */
};

/* One walk's working memory and result. Set the first two members. */
struct walker {
    struct space *space;
    struct cache *cache;

    struct rules rules;
    struct rules_scratch scratch;

    unsigned depth;
    struct place frames[WALKER_MAX_FRAMES]; /* innermost first */
};

/* Fill in 'frames', at least one, and return whether they reach the outermost.
 * The stack pointer must be known.
 */
bool walker_walk(struct walker *walker, const struct registers *regs);

#endif
