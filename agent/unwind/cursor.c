/* cursor.c - bounded reading of unwind tables. */
#include "agent/unwind/cursor.h"

struct cursor cursor_at(const struct span *span, uint64_t address)
{
    struct cursor cursor = {.rest = *span, .failed = !span->bytes};

    cursor_take(&cursor, address - span->address);
    return cursor;
}

struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    struct cursor part = *cursor;

    if (cursor->failed || size > cursor->rest.size) {
        cursor->failed = true;
        return *cursor;
    }
    part.rest.size = size;
    cursor->rest.bytes += size;
    cursor->rest.size -= size;
    cursor->rest.address += size;
    return part;
}

uint64_t cursor_unsigned(struct cursor *cursor, unsigned size)
{
    struct cursor part = cursor_take(cursor, size);
    uint64_t value = 0;

    for (unsigned i = 0; i < size && !part.failed; i++)
        value |= (uint64_t)part.rest.bytes[i] << 8 * i;
    return value;
}

static uint64_t extend_sign(uint64_t value, unsigned bits)
{
    if (bits > 0 && bits < 64 && value >> (bits - 1) & 1)
        value |= UINT64_MAX << bits;
    return value;
}

uint64_t cursor_signed(struct cursor *cursor, unsigned size)
{
    return extend_sign(cursor_unsigned(cursor, size), 8 * size);
}

static uint64_t read_leb(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = cursor_unsigned(cursor, 1);

        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed ? extend_sign(value, shift + 7) : value;
    }
    cursor->failed = true;
    return 0;
}

uint64_t cursor_uleb(struct cursor *cursor)
{
    return read_leb(cursor, false);
}

uint64_t cursor_sleb(struct cursor *cursor)
{
    return read_leb(cursor, true);
}

static uint64_t read_format(struct cursor *cursor, unsigned format)
{
    switch (format) {
    case POINTER_NATIVE:
    case POINTER_U64:
    case POINTER_S64:
        return cursor_unsigned(cursor, 8);
    case POINTER_U16:
        return cursor_unsigned(cursor, 2);
    case POINTER_U32:
        return cursor_unsigned(cursor, 4);
    case POINTER_S16:
        return cursor_signed(cursor, 2);
    case POINTER_S32:
        return cursor_signed(cursor, 4);
    case POINTER_ULEB:
        return cursor_uleb(cursor);
    case POINTER_SLEB:
        return cursor_sleb(cursor);
    default:
        cursor->failed = true;
        return 0;
    }
}

uint64_t cursor_pointer(struct cursor *cursor, unsigned encoding)
{
    unsigned base = encoding & ~(unsigned)POINTER_FORMAT;
    uint64_t here = cursor->rest.address;
    uint64_t value = read_format(cursor, encoding & POINTER_FORMAT);

    if (base == POINTER_FROM_HERE)
        return here + value;
    if (base != 0)
        cursor->failed = true;
    return value;
}
