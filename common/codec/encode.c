/* encode.c - described structs to msgpack. */
#include <math.h>
#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

#include "common/codec/codec.h"
#include "common/codec/column.h"

/* Shorter columns gain too little to be worth the loss of legibility. */
#define PACKED_MIN_ROWS 8

static int put_value(msgpack_packer *packer, const struct field *field,
                     const void *object);

static int append(void *context, const char *data, size_t size)
{
    struct bytes *out = context;
    uint8_t *room;

    if (out->data.items && size <= out->data.capacity - out->data.count) {
        room = out->data.items + out->data.count;
        out->data.count += size;
    } else {
        room = ARRAY_GROW(&out->data, size);
        if (!room)
            return -1;
    }
    memcpy(room, data, size);
    return 0;
}

static int put_text(msgpack_packer *packer, const char *text)
{
    if (!text)
        return msgpack_pack_nil(packer);
    if (msgpack_pack_str(packer, strlen(text)) < 0)
        return -1;
    return msgpack_pack_str_body(packer, text, strlen(text));
}

static int put_struct(msgpack_packer *packer, const struct schema *schema,
                      const void *object)
{
    size_t keys = 0;

    for (size_t i = 0; i < schema->count; i++)
        keys += !field_is_default(&schema->fields[i], object);
    if (msgpack_pack_map(packer, keys) < 0)
        return -1;
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];

        if (!field_is_default(field, object) &&
            (put_text(packer, field->name) < 0 ||
             put_value(packer, field, object) < 0))
            return -1;
    }
    return 0;
}

/* The first column is always written, as it tells the number of rows. */
static bool column_is_needed(const struct schema *schema, size_t column,
                             const struct array *rows)
{
    for (size_t i = 0; column > 0 && i < rows->count; i++)
        if (!field_is_default(&schema->fields[column],
                              schema_item(schema, rows, i)))
            return true;
    return column == 0 && rows->count > 0;
}

static int put_packed(msgpack_packer *packer, const struct schema *schema,
                      const struct field *field, const struct array *rows)
{
    uint8_t *packed = reallocarray(NULL, rows->count, COLUMN_MAX_VALUE_BYTES);
    size_t size;
    int status;

    if (!packed)
        return -1;
    size = column_pack(schema, field, rows, packed);
    status = msgpack_pack_bin(packer, size);
    if (status == 0)
        status = msgpack_pack_bin_body(packer, packed, size);
    free(packed);
    return status;
}

static int put_column(msgpack_packer *packer, const struct schema *schema,
                      const struct field *field, const struct array *rows)
{
    if (put_text(packer, field->name) < 0)
        return -1;
    if (rows->count >= PACKED_MIN_ROWS && column_packs(field))
        return put_packed(packer, schema, field, rows);
    if (msgpack_pack_array(packer, rows->count) < 0)
        return -1;
    for (size_t i = 0; i < rows->count; i++)
        if (put_value(packer, field, schema_item(schema, rows, i)) < 0)
            return -1;
    return 0;
}

static int put_rows(msgpack_packer *packer, const struct schema *schema,
                    const struct array *rows)
{
    size_t keys = 0;

    for (size_t i = 0; i < schema->count; i++)
        keys += column_is_needed(schema, i, rows);
    if (msgpack_pack_map(packer, keys) < 0)
        return -1;
    for (size_t i = 0; i < schema->count; i++)
        if (column_is_needed(schema, i, rows) &&
            put_column(packer, schema, &schema->fields[i], rows) < 0)
            return -1;
    return 0;
}

static int put_value(msgpack_packer *packer, const struct field *field,
                     const void *object)
{
    const void *value = field_at(field, object);

    if ((field->type == FIELD_MEASURE || field->type == FIELD_REAL) &&
        field_is_default(field, object))
        return msgpack_pack_nil(packer);
    switch (field->type) {
    case FIELD_BOOL:
        return *(const bool *)value ? msgpack_pack_true(packer)
                                    : msgpack_pack_false(packer);
    case FIELD_U32:
    case FIELD_PATH:
        return msgpack_pack_uint32(packer, *(const uint32_t *)value);
    case FIELD_I32:
        return msgpack_pack_int32(packer, *(const int32_t *)value);
    case FIELD_U64:
        return msgpack_pack_uint64(packer, *(const uint64_t *)value);
    case FIELD_I64:
    case FIELD_MEASURE:
        return msgpack_pack_int64(packer, *(const int64_t *)value);
    case FIELD_REAL:
        return msgpack_pack_double(packer, *(const double *)value);
    case FIELD_TEXT:
        return put_text(packer, *(char *const *)value);
    case FIELD_STRUCT:
        return put_struct(packer, field->schema, value);
    case FIELD_ARRAY:
        return put_rows(packer, field->schema, value);
    }
    return -1;
}

int codec_encode(const struct schema *schema, const void *object,
                 struct bytes *out)
{
    msgpack_packer packer;

    msgpack_packer_init(&packer, out, append);
    return put_struct(&packer, schema, object);
}
