/* tables.h - finding a function's entry in a module's .eh_frame.
 *
 * The tables are not trusted. All of this is safe in a signal handler.
 */
#ifndef HPCPROF_UNWIND_TABLES_H
#define HPCPROF_UNWIND_TABLES_H

#include <elf.h>
#include <stddef.h>

#include "agent/unwind/cursor.h"

/* A row of the sorted index: offsets from tables.index_base. */
struct index_row {
    int32_t function;
    int32_t entry;
};

/* Zeroed for a module that has none. */
struct tables {
    struct span frames;   /* holds .eh_frame */
    const uint8_t *index; /* struct index_row[], perhaps not aligned */
    uint64_t index_count;
    uint64_t index_base;
};

/* A frame description (FDE), joined with its common part (CIE). */
struct entry {
    uint64_t start;
    uint64_t end;
    uint64_t code_factor;
    uint64_t data_factor;
    unsigned pointer_encoding;
    bool is_signal_frame;
    struct cursor common_program;
    struct cursor program;
};

/* An ELF file's segments. They lie at 'base' plus their file offsets, up to
 * 'file_size'; or, where that is 0, at 'base' plus their addresses.
 */
struct segments {
    const Elf64_Phdr *headers;
    size_t count;
    uintptr_t base;
    uint64_t file_size;
};

/* The readable segment that holds an ELF address; empty if none does. */
struct span segments_find(const struct segments *segments, uint64_t address);

/* The GNU build id; empty if there is none. */
struct span segments_build_id(const struct segments *segments);

/* Find the tables through PT_GNU_EH_FRAME. Without it they are left empty. */
bool tables_from_segments(struct tables *tables,
                          const struct segments *segments);

/* The entry that covers an ELF address. */
bool tables_find(const struct tables *tables, uint64_t address,
                 struct entry *entry);

/* The record of .eh_frame at 'address', if it is a frame description. 'next'
 * gets the next record's address, or 0 after the last.
 */
bool tables_read(const struct tables *tables, uint64_t address,
                 struct entry *entry, uint64_t *next);

#endif
