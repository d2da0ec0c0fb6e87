/* decode.c - untrusted msgpack to described structs. */
#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

#include "common/codec/codec.h"
#include "common/codec/column.h"

struct decoder {
    size_t budget_bytes;
    struct error *err;
};

static int get_value(struct decoder *decoder, const struct field *field,
                     const msgpack_object *in, void *object);

static int mistyped(struct decoder *decoder, const struct field *field)
{
    return error_set(decoder->err, "the field '%s' holds an impossible value",
                     field->name);
}

static int spend(struct decoder *decoder, size_t size)
{
    if (size > decoder->budget_bytes)
        return error_set(decoder->err,
                         "a block needs more than the limit of %zu MiB",
                         CODEC_MAX_DECODED_BYTES >> 20);
    decoder->budget_bytes -= size;
    return 0;
}

static const struct field *find_field(const struct schema *schema,
                                      const msgpack_object *key)
{
    if (key->type != MSGPACK_OBJECT_STR || key->via.str.size == 0)
        return NULL;
    for (size_t i = 0; i < schema->count; i++) {
        const char *name = schema->fields[i].name;

        if (name[0] == key->via.str.ptr[0] &&
            strlen(name) == key->via.str.size &&
            memcmp(name, key->via.str.ptr, key->via.str.size) == 0)
            return &schema->fields[i];
    }
    return NULL;
}

static int get_struct(struct decoder *decoder, const struct schema *schema,
                      const msgpack_object_map *map, void *object)
{
    for (size_t i = 0; i < map->size; i++) {
        const struct field *field = find_field(schema, &map->ptr[i].key);

        if (field && get_value(decoder, field, &map->ptr[i].val, object) < 0)
            return -1;
    }
    return 0;
}

static int make_rows(struct decoder *decoder, const struct schema *schema,
                     struct array *rows, size_t count)
{
    if (spend(decoder, count * schema->size) < 0)
        return -1;
    if (!array_append(rows, schema->size, count))
        return error_set(decoder->err, "out of memory reading %zu rows", count);
    schema_init(schema, rows->items);
    for (size_t done = 1; done < count; done *= 2)
        memcpy(schema_item(schema, rows, done), rows->items,
               (2 * done < count ? done : count - done) * schema->size);
    return 0;
}

/* The first column that is read tells the number of rows. */
static int fit_rows(struct decoder *decoder, const struct schema *schema,
                    const struct field *field, struct array *rows, size_t count)
{
    if (rows->count == 0 && count > 0)
        return make_rows(decoder, schema, rows, count);
    if (count != rows->count)
        return error_set(decoder->err,
                         "the column '%s' has %zu rows instead of %zu",
                         field->name, count, rows->count);
    return 0;
}

static int get_packed(struct decoder *decoder, const struct schema *schema,
                      const struct field *field, const msgpack_object_bin *in,
                      struct array *rows)
{
    const uint8_t *data = (const uint8_t *)in->ptr;

    if (fit_rows(decoder, schema, field, rows, column_length(data, in->size)) <
        0)
        return -1;
    if (rows->count > 0 && !column_unpack(schema, field, rows, data))
        return mistyped(decoder, field);
    return 0;
}

static int get_column(struct decoder *decoder, const struct schema *schema,
                      const struct field *field, const msgpack_object *in,
                      struct array *rows)
{
    if (in->type == MSGPACK_OBJECT_BIN && column_packs(field))
        return get_packed(decoder, schema, field, &in->via.bin, rows);
    if (in->type != MSGPACK_OBJECT_ARRAY)
        return mistyped(decoder, field);
    if (fit_rows(decoder, schema, field, rows, in->via.array.size) < 0)
        return -1;
    for (size_t row = 0; row < rows->count; row++)
        if (get_value(decoder, field, &in->via.array.ptr[row],
                      schema_item(schema, rows, row)) < 0)
            return -1;
    return 0;
}

static int get_rows(struct decoder *decoder, const struct schema *schema,
                    const msgpack_object_map *map, struct array *rows)
{
    for (size_t i = 0; i < map->size; i++) {
        const struct field *field = find_field(schema, &map->ptr[i].key);

        if (field &&
            get_column(decoder, schema, field, &map->ptr[i].val, rows) < 0)
            return -1;
    }
    return 0;
}

static int get_text(struct decoder *decoder, const msgpack_object_str *in,
                    char **text)
{
    /* An allocation costs about this much, however short the text. */
    const size_t overhead = 32;

    if (spend(decoder, in->size + overhead) < 0)
        return -1;
    free(*text);
    *text = strndup(in->size ? in->ptr : "", in->size);
    return *text ? 0 : error_set(decoder->err, "out of memory reading a name");
}

static bool within(const msgpack_object *in, int64_t min, uint64_t max)
{
    if (in->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        return in->via.u64 <= max;
    return in->type == MSGPACK_OBJECT_NEGATIVE_INTEGER && in->via.i64 >= min;
}

static bool get_number(enum field_type type, const msgpack_object *in,
                       void *value)
{
    switch (type) {
    case FIELD_BOOL:
        if (in->type != MSGPACK_OBJECT_BOOLEAN)
            return false;
        *(bool *)value = in->via.boolean;
        return true;
    case FIELD_U32:
    case FIELD_PATH:
        *(uint32_t *)value = (uint32_t)in->via.u64;
        return within(in, 0, UINT32_MAX);
    case FIELD_I32:
        *(int32_t *)value = (int32_t)in->via.i64;
        return within(in, INT32_MIN, INT32_MAX);
    case FIELD_U64:
        *(uint64_t *)value = in->via.u64;
        return within(in, 0, UINT64_MAX);
    case FIELD_I64:
    case FIELD_MEASURE:
        *(int64_t *)value = in->via.i64;
        return within(in, INT64_MIN, INT64_MAX);
    case FIELD_REAL:
        *(double *)value = in->via.f64;
        return in->type == MSGPACK_OBJECT_FLOAT64 ||
               in->type == MSGPACK_OBJECT_FLOAT32;
    default:
        return false;
    }
}

static int get_value(struct decoder *decoder, const struct field *field,
                     const msgpack_object *in, void *object)
{
    void *value = field_at(field, object);

    if (in->type == MSGPACK_OBJECT_NIL)
        return 0;
    if (in->type == MSGPACK_OBJECT_STR && field->type == FIELD_TEXT)
        return get_text(decoder, &in->via.str, value);
    if (in->type == MSGPACK_OBJECT_MAP && field->type == FIELD_STRUCT)
        return get_struct(decoder, field->schema, &in->via.map, value);
    if (in->type == MSGPACK_OBJECT_MAP && field->type == FIELD_ARRAY)
        return get_rows(decoder, field->schema, &in->via.map, value);
    return get_number(field->type, in, value) ? 0 : mistyped(decoder, field);
}

int codec_decode(const struct schema *schema, void *object, const void *data,
                 size_t size, struct error *err)
{
    struct decoder decoder = {.budget_bytes = CODEC_MAX_DECODED_BYTES,
                              .err = err};
    msgpack_unpacked unpacked;
    msgpack_unpack_return result;
    size_t used = 0;
    int status;

    schema_init(schema, object);
    msgpack_unpacked_init(&unpacked);
    result = msgpack_unpack_next(&unpacked, data, size, &used);
    if (result == MSGPACK_UNPACK_NOMEM_ERROR)
        status = error_set(err, "a block is nested too deeply, or needs more "
                                "memory than there is");
    else if (result != MSGPACK_UNPACK_SUCCESS || used != size ||
             unpacked.data.type != MSGPACK_OBJECT_MAP)
        status = error_set(err, "a block does not hold one msgpack map");
    else
        status = get_struct(&decoder, schema, &unpacked.data.via.map, object);
    msgpack_unpacked_destroy(&unpacked);
    if (status < 0)
        schema_clear(schema, object);
    return status;
}
