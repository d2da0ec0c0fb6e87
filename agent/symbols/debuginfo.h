/* debuginfo.h - source lines and inlined functions, from DWARF. */
#ifndef HPCPROF_DEBUGINFO_H
#define HPCPROF_DEBUGINFO_H

#include "agent/symbols/elf_files.h"

/* A function, and the line that it had reached. */
struct position {
    char *name; /* owned; NULL in the outermost where DWARF adds nothing */
    const char *file; /* lives as long as the debuginfo; may be NULL */
    uint32_t line;
};

/* The function that holds an address, then each that was inlined there. */
struct positions {
    ARRAY(struct position) list;
};

struct debuginfo;

/* NULL if the module has no usable DWARF. 'files' must outlive the result. */
struct debuginfo *debuginfo_create(const struct elf_files *files);
void debuginfo_destroy(struct debuginfo *info);

/* Fill in the empty 'positions'; it stays empty for an unknown address.
 * Returns -1 if memory ran out.
 */
int debuginfo_find(struct debuginfo *info, uint64_t address,
                   struct positions *positions);

#endif
