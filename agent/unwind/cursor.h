/* cursor.h - bounded reading of unwind tables. Safe in a signal handler.
 *
 * A read past the end gives 0 and sets 'failed', which stays set.
 */
#ifndef HPCPROF_UNWIND_CURSOR_H
#define HPCPROF_UNWIND_CURSOR_H

#include <stdbool.h>
#include <stdint.h>

/* Part of an ELF image, readable here. */
struct span {
    const uint8_t *bytes;
    uint64_t size;
    uint64_t address; /* the ELF address of bytes[0] */
};

struct cursor {
    struct span rest;
    bool failed;
};

/* How a pointer is stored (DW_EH_PE_*): a format plus a base. */
enum {
    POINTER_NATIVE = 0x00,
    POINTER_ULEB = 0x01,
    POINTER_U16 = 0x02,
    POINTER_U32 = 0x03,
    POINTER_U64 = 0x04,
    POINTER_SLEB = 0x09,
    POINTER_S16 = 0x0a,
    POINTER_S32 = 0x0b,
    POINTER_S64 = 0x0c,
    POINTER_FORMAT = 0x0f,
    POINTER_FROM_HERE = 0x10,
    POINTER_FROM_HEADER = 0x30,
};

/* A cursor on 'span' from an ELF address onwards. */
struct cursor cursor_at(const struct span *span, uint64_t address);

/* Step over 'size' bytes, and return a cursor on just those. */
struct cursor cursor_take(struct cursor *cursor, uint64_t size);

/* Integers of 1 to 8 bytes. Signed ones come sign-extended. */
uint64_t cursor_unsigned(struct cursor *cursor, unsigned size);
uint64_t cursor_signed(struct cursor *cursor, unsigned size);
uint64_t cursor_uleb(struct cursor *cursor);
uint64_t cursor_sleb(struct cursor *cursor);

/* An absolute or self-relative pointer, as an ELF address. */
uint64_t cursor_pointer(struct cursor *cursor, unsigned encoding);

static inline bool cursor_has_more(const struct cursor *cursor)
{
    return !cursor->failed && cursor->rest.size > 0;
}

#endif
