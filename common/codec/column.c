/* column.c - a column of integers packed into one msgpack bin. */
#include "common/codec/column.h"

#define MORE 0x80U

bool column_packs(const struct field *field)
{
    return !field->schema && field->type != FIELD_TEXT &&
           field->type != FIELD_REAL;
}

static int64_t load(enum field_type type, const void *value)
{
    switch (type) {
    case FIELD_BOOL:
        return *(const bool *)value;
    case FIELD_U32:
    case FIELD_PATH:
        return *(const uint32_t *)value;
    case FIELD_I32:
        return *(const int32_t *)value;
    default:
        return *(const int64_t *)value;
    }
}

/* Returns whether the number fits. */
static bool store(enum field_type type, void *value, int64_t number)
{
    if (type == FIELD_BOOL)
        *(bool *)value = number != 0;
    else if (type == FIELD_U32 || type == FIELD_PATH || type == FIELD_I32)
        *(uint32_t *)value = (uint32_t)number;
    else
        *(int64_t *)value = number;
    return load(type, value) == number;
}

size_t column_pack(const struct schema *schema, const struct field *field,
                   const struct array *rows, uint8_t *to)
{
    const enum field_type type = field->type;
    const size_t stride = schema->size;
    const char *value = field_at(field, rows->items);
    uint8_t *next = to;

    for (size_t left = rows->count; left > 0; left--, value += stride) {
        int64_t number = load(type, value);
        uint64_t bits = (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);

        for (; bits >= MORE; bits >>= 7)
            *next++ = (uint8_t)(bits | MORE);
        *next++ = (uint8_t)bits;
    }
    return (size_t)(next - to);
}

size_t column_length(const uint8_t *data, size_t size)
{
    size_t count = 0;

    for (size_t i = 0; i < size; i++)
        count += data[i] < MORE;
    return count;
}

bool column_unpack(const struct schema *schema, const struct field *field,
                   struct array *rows, const uint8_t *data)
{
    const enum field_type type = field->type;
    const size_t stride = schema->size;
    char *value = field_at(field, rows->items);

    for (size_t left = rows->count; left > 0; left--, value += stride) {
        uint64_t bits = *data & ~MORE;

        for (unsigned shift = 7; *data++ >= MORE; shift += 7) {
            if (shift >= 64)
                return false;
            bits |= (uint64_t)(*data & ~MORE) << shift;
        }
        if (!store(type, value, (int64_t)(bits >> 1 ^ -(bits & 1))))
            return false;
    }
    return true;
}
