/* space.h - an address space, as the walker reads it. */
#ifndef HPCPROF_UNWIND_SPACE_H
#define HPCPROF_UNWIND_SPACE_H

#include "agent/unwind/registers.h"
#include "agent/unwind/tables.h"

/* An executable or library, as one process has it loaded. */
struct loaded {
    uint32_t id;    /* above 0; equal for equal files among a cache's users */
    uint64_t bias;  /* from an ELF address to one in the process */
    uint64_t entry; /* the ELF address at which a program starts */
    const struct tables *tables;
};

struct space {
    /* The module whose code is at 'pc'. */
    bool (*find)(struct space *space, uint64_t pc, struct loaded *loaded);

    /* A word of a stack. */
    bool (*read_word)(struct space *space, uint64_t address, uint64_t *word);

    /* Code, or anything else that does not change as the thread runs. */
    bool (*read_code)(struct space *space, uint64_t address, void *bytes,
                      size_t size);

    /* Optional. Whether an address is in a known module's code, answered
     * quickly. With it, a stack is searched for a lost frame pointer.
     */
    bool (*is_code)(struct space *space, uint64_t address);

    /* Optional. Step over a frame whose entry the walker cannot interpret:
     * set the caller's registers, and its pc in REGISTER_RETURN.
     */
    bool (*step_otherwise)(struct space *space, struct registers *regs,
                           uint64_t pc);
};

#endif
