/* schema.c - defaults, copying and freeing of described structs. */
#include "common/codec/schema.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EACH_FIELD(f, s)                                                       \
    for (const struct field *(f) = (s)->fields;                                \
         (f) < (s)->fields + (s)->count; (f)++)

/* Whether the struct has anything but numbers, and so needs a walk. */
static bool owns_memory(const struct schema *schema)
{
    EACH_FIELD (field, schema)
        if (field->type == FIELD_TEXT || field->schema)
            return true;
    return false;
}

void schema_init(const struct schema *schema, void *object)
{
    memset(object, 0, schema->size);
    EACH_FIELD (field, schema) {
        void *value = field_at(field, object);

        if (field->type == FIELD_MEASURE)
            *(int64_t *)value = UNMEASURED;
        else if (field->type == FIELD_REAL)
            *(double *)value = NAN;
        else if (field->type == FIELD_STRUCT)
            schema_init(field->schema, value);
    }
}

static void clear_array(const struct schema *schema, struct array *array)
{
    if (owns_memory(schema))
        for (size_t i = 0; i < array->count; i++)
            schema_clear(schema, schema_item(schema, array, i));
    array_clear(array);
}

void schema_clear(const struct schema *schema, void *object)
{
    EACH_FIELD (field, schema) {
        void *value = field_at(field, object);

        if (field->type == FIELD_TEXT)
            free(*(char **)value);
        else if (field->type == FIELD_STRUCT)
            schema_clear(field->schema, value);
        else if (field->type == FIELD_ARRAY)
            clear_array(field->schema, value);
    }
    schema_init(schema, object);
}

void *schema_push(const struct schema *schema, void *array)
{
    void *item = array_append(array, schema->size, 1);

    if (item)
        schema_init(schema, item);
    return item;
}

size_t field_width(const struct field *field)
{
    switch (field->type) {
    case FIELD_BOOL:
        return sizeof(bool);
    case FIELD_U32:
    case FIELD_I32:
    case FIELD_PATH:
        return sizeof(uint32_t);
    default:
        return sizeof(uint64_t);
    }
}

static int copy_array(const struct schema *schema, struct array *to,
                      const struct array *from)
{
    if (from->count == 0)
        return 0;
    if (!array_append(to, schema->size, from->count))
        return -1;
    if (!owns_memory(schema)) {
        memcpy(to->items, from->items, from->count * schema->size);
        return 0;
    }
    for (size_t i = 0; i < from->count; i++)
        if (schema_copy(schema, schema_item(schema, to, i),
                        schema_item(schema, from, i)) < 0)
            return -1;
    return 0;
}

static int copy_text(char **to, char *const *from)
{
    *to = *from ? strdup(*from) : NULL;
    return *from && !*to ? -1 : 0;
}

static int copy_field(const struct field *field, void *to, const void *from)
{
    switch (field->type) {
    case FIELD_TEXT:
        return copy_text(to, from);
    case FIELD_STRUCT:
        return schema_copy(field->schema, to, from);
    case FIELD_ARRAY:
        return copy_array(field->schema, to, from);
    default:
        memcpy(to, from, field_width(field));
        return 0;
    }
}

int schema_copy(const struct schema *schema, void *to, const void *from)
{
    schema_init(schema, to);
    EACH_FIELD (field, schema)
        if (copy_field(field, field_at(field, to), field_at(field, from)) < 0) {
            schema_clear(schema, to);
            return -1;
        }
    return 0;
}

static int visit_rows(const struct schema *schema, const struct array *rows,
                      int (*visit)(uint32_t *path, void *context),
                      void *context)
{
    EACH_FIELD (field, schema) {
        if (field->type != FIELD_PATH && !field->schema)
            continue;
        for (size_t i = 0; i < rows->count; i++) {
            void *value = field_at(field, schema_item(schema, rows, i));
            int status;

            if (field->type == FIELD_PATH)
                status = visit(value, context);
            else if (field->type == FIELD_ARRAY)
                status = visit_rows(field->schema, value, visit, context);
            else
                status =
                    schema_visit_paths(field->schema, value, visit, context);
            if (status < 0)
                return -1;
        }
    }
    return 0;
}

int schema_visit_paths(const struct schema *schema, void *object,
                       int (*visit)(uint32_t *path, void *context),
                       void *context)
{
    struct array one = {.items = object, .count = 1};

    return visit_rows(schema, &one, visit, context);
}

bool field_is_default(const struct field *field, const void *object)
{
    const void *value = field_at(field, object);

    switch (field->type) {
    case FIELD_MEASURE:
        return *(const int64_t *)value == UNMEASURED;
    case FIELD_REAL:
        return isnan(*(const double *)value);
    case FIELD_TEXT:
        return !*(char *const *)value;
    case FIELD_ARRAY:
        return ((const struct array *)value)->count == 0;
    case FIELD_STRUCT:
        EACH_FIELD (inner, field->schema)
            if (!field_is_default(inner, value))
                return false;
        return true;
    case FIELD_BOOL:
        return !*(const bool *)value;
    default:
        return field_width(field) == sizeof(uint32_t)
                   ? *(const uint32_t *)value == 0
                   : *(const uint64_t *)value == 0;
    }
}
