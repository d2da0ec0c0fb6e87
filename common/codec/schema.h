/* schema.h - descriptions of structs, from which their msgpack form, their
 * defaults, copying and freeing all follow.
 *
 * A member's name is its key in stored results, so a released one is kept for
 * good. Readers skip keys that they do not know and default those they miss.
 */
#ifndef HPCPROF_SCHEMA_H
#define HPCPROF_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/array.h"

/* The value of a MEASURE field that was not measured. */
#define UNMEASURED INT64_C(-1)

enum field_type {
    FIELD_BOOL,    /* bool */
    FIELD_U32,     /* uint32_t, also for enumerations: expect unknown values */
    FIELD_I32,     /* int32_t */
    FIELD_U64,     /* uint64_t */
    FIELD_I64,     /* int64_t */
    FIELD_MEASURE, /* int64_t that defaults to UNMEASURED */
    FIELD_REAL,    /* double that defaults to NAN */
    FIELD_TEXT,    /* char *, owned; any bytes but NUL; may be NULL */
    FIELD_PATH,    /* uint32_t index of a path in the profile's calltree */
    FIELD_STRUCT,  /* an embedded struct */
    FIELD_ARRAY,   /* ARRAY() of structs, stored by column */
};

struct field {
    const char *name;
    enum field_type type;
    size_t offset;
    const struct schema *schema; /* of a STRUCT, or of an ARRAY's items */
};

struct schema {
    size_t size;
    const struct field *fields;
    size_t count;
};

/* Rows of a SCHEMA. Each file that has one defines SELF as the struct's type.
 */
#define NESTED(kind, member, inner)                                            \
    {                                                                          \
        .name = #member, .type = FIELD_##kind,                                 \
        .offset = offsetof(SELF, member), .schema = (inner)                    \
    }
#define FIELD(kind, member) NESTED(kind, member, NULL)

/* The initialiser of a struct schema for SELF. */
#define SCHEMA(...)                                                            \
    {                                                                          \
        .size = sizeof(SELF), .fields = (const struct field[]){__VA_ARGS__},   \
        .count =                                                               \
            sizeof((const struct field[]){__VA_ARGS__}) / sizeof(struct field) \
    }

/* Give every field its default, and zero any other member. */
void schema_init(const struct schema *schema, void *object);

/* Free all that the fields own, and give them their defaults again. */
void schema_clear(const struct schema *schema, void *object);

/* Copy 'from' into the uninitialised 'to'. On failure 'to' has its defaults. */
int schema_copy(const struct schema *schema, void *to, const void *from);

/* Append an item with its defaults to an ARRAY(); NULL if memory ran out. */
void *schema_push(const struct schema *schema, void *array);

/* Call 'visit' on every PATH field; stop and return -1 if it does. */
int schema_visit_paths(const struct schema *schema, void *object,
                       int (*visit)(uint32_t *path, void *context),
                       void *context);

/* Whether the field of 'object' has its default value, at every depth. */
bool field_is_default(const struct field *field, const void *object);

/* The bytes that a field takes, if it is a number. */
size_t field_width(const struct field *field);

static inline void *field_at(const struct field *field, const void *object)
{
    return (char *)object + field->offset;
}

static inline void *schema_item(const struct schema *schema,
                                const struct array *array, size_t index)
{
    return (char *)array->items + index * schema->size;
}

#endif
