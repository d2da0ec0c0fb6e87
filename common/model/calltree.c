/* calltree.c - the names and call paths that a profile's ranks refer to. */
#include "common/model/calltree.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/map.h"

#define SELF struct module
static const struct schema module_schema =
    SCHEMA(FIELD(TEXT, path), FIELD(TEXT, build_id));
#undef SELF

#define SELF struct function
static const struct schema function_schema =
    SCHEMA(FIELD(TEXT, name), FIELD(U32, module));
#undef SELF

#define SELF struct source_file
static const struct schema file_schema = SCHEMA(FIELD(TEXT, path));
#undef SELF

#define SELF struct frame
static const struct schema frame_schema =
    SCHEMA(FIELD(U32, function), FIELD(U32, file), FIELD(U32, line),
           FIELD(BOOL, inlined), FIELD(U64, address));
#undef SELF

#define SELF struct path
static const struct schema path_schema =
    SCHEMA(FIELD(U32, parent), FIELD(U32, frame));
#undef SELF

/* In the order of the fields below. */
enum table {
    MODULES,
    FUNCTIONS,
    FILES,
    FRAMES,
    PATHS,
    TABLE_COUNT
};

#define SELF struct calltree
const struct schema calltree_schema = SCHEMA(
    NESTED(ARRAY, modules, &module_schema),
    NESTED(ARRAY, functions, &function_schema),
    NESTED(ARRAY, files, &file_schema), NESTED(ARRAY, frames, &frame_schema),
    NESTED(ARRAY, paths, &path_schema));
#undef SELF

struct entry {
    UT_hash_handle hh;
    uint32_t row;
    char key[];
};

struct calltree_index {
    struct entry *entries[TABLE_COUNT];
    ARRAY(char) key; /* of the row being looked up */
};

static const struct schema *table_schema(enum table table)
{
    return calltree_schema.fields[table].schema;
}

static struct array *table_rows(const struct calltree *tree, enum table table)
{
    return field_at(&calltree_schema.fields[table], tree);
}

/* A row's key is the bytes of its fields, with texts spelled out. */
static int make_key(struct calltree_index *index, const struct schema *schema,
                    const void *row)
{
    index->key.count = 0;
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];
        const char *bytes = field_at(field, row);
        size_t size = field_width(field);
        char *room;

        if (field->type == FIELD_TEXT) {
            bytes = *(char *const *)field_at(field, row);
            bytes = bytes ? bytes : "";
            size = strlen(bytes) + 1;
        }
        room = ARRAY_GROW(&index->key, size);
        if (!room)
            return -1;
        memcpy(room, bytes, size);
    }
    return 0;
}

static int remember_key(struct calltree_index *index, enum table table,
                        size_t row)
{
    struct entry *entry = calloc(1, sizeof(*entry) + index->key.count);

    if (!entry)
        return -1;
    entry->row = (uint32_t)row;
    memcpy(entry->key, index->key.items, index->key.count);
    HASH_ADD_KEYPTR(hh, index->entries[table], entry->key, index->key.count,
                    entry);
    if (MAP_HOLDS(entry))
        return 0;
    free(entry);
    return -1;
}

static int build_index(struct calltree *tree)
{
    tree->index = calloc(1, sizeof(*tree->index));
    if (!tree->index)
        return -1;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const struct schema *schema = table_schema(table);
        const struct array *rows = table_rows(tree, table);

        /* Row 0 is "none", and no lookup should lead to it. */
        for (size_t i = 1; i < rows->count; i++)
            if (make_key(tree->index, schema, schema_item(schema, rows, i)) <
                    0 ||
                remember_key(tree->index, table, i) < 0)
                return -1;
    }
    return 0;
}

static uint32_t intern(struct calltree *tree, enum table table, const void *row)
{
    const struct schema *schema = table_schema(table);
    struct array *rows = table_rows(tree, table);
    struct entry *entry;
    void *added;

    if (tree->failed || (!tree->index && build_index(tree) < 0) ||
        make_key(tree->index, schema, row) < 0)
        goto fail;
    HASH_FIND(hh, tree->index->entries[table], tree->index->key.items,
              tree->index->key.count, entry);
    if (entry)
        return entry->row;
    added = array_append(rows, schema->size, 1);
    if (added && schema_copy(schema, added, row) == 0 &&
        remember_key(tree->index, table, rows->count - 1) == 0)
        return (uint32_t)rows->count - 1;
fail:
    tree->failed = true;
    return 0;
}

int calltree_init(struct calltree *tree)
{
    schema_init(&calltree_schema, tree);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (!schema_push(table_schema(table), table_rows(tree, table)))
            return -1;
    return 0;
}

static void destroy_index(struct calltree_index *index)
{
    if (!index)
        return;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        MAP_DESTROY(index->entries[table], free);
    ARRAY_CLEAR(&index->key);
    free(index);
}

void calltree_clear(struct calltree *tree)
{
    destroy_index(tree->index);
    schema_clear(&calltree_schema, tree);
}

static int validate_paths(const struct calltree *tree, struct error *err)
{
    uint16_t *depths = calloc(tree->paths.count, sizeof(*depths));
    int status = 0;

    if (!depths)
        return error_set(err, "out of memory checking call paths");
    if (tree->paths.items[0].parent || tree->paths.items[0].frame)
        status = error_set(err, "the call tree's root is not empty");
    for (size_t i = 1; status == 0 && i < tree->paths.count; i++) {
        const struct path *path = &tree->paths.items[i];

        if (path->parent >= i || path->frame >= tree->frames.count)
            status = error_set(err, "call path %zu points nowhere", i);
        else if (depths[path->parent] == CALLTREE_MAX_DEPTH)
            status = error_set(err, "a stack exceeds the limit of %d frames",
                               CALLTREE_MAX_DEPTH);
        else
            depths[i] = depths[path->parent] + 1;
    }
    free(depths);
    return status;
}

int calltree_validate(const struct calltree *tree, struct error *err)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (table_rows(tree, table)->count == 0)
            return error_set(err, "the call tree has no %s",
                             calltree_schema.fields[table].name);
    ARRAY_EACH (function, &tree->functions)
        if (function->module >= tree->modules.count)
            return error_set(err, "a function's module is missing");
    ARRAY_EACH (frame, &tree->frames)
        if (frame->function >= tree->functions.count ||
            frame->file >= tree->files.count)
            return error_set(err, "a frame's function or file is missing");
    return validate_paths(tree, err);
}

uint32_t calltree_module(struct calltree *tree, const char *path,
                         const char *build_id)
{
    struct module module = {.path = (char *)path, .build_id = (char *)build_id};

    return path ? intern(tree, MODULES, &module) : 0;
}

uint32_t calltree_function(struct calltree *tree, uint32_t module,
                           const char *name)
{
    struct function function = {.name = (char *)name, .module = module};

    return intern(tree, FUNCTIONS, &function);
}

uint32_t calltree_file(struct calltree *tree, const char *path)
{
    struct source_file file = {.path = (char *)path};

    return path ? intern(tree, FILES, &file) : 0;
}

uint32_t calltree_frame(struct calltree *tree, struct frame frame)
{
    return intern(tree, FRAMES, &frame);
}

uint32_t calltree_path(struct calltree *tree, uint32_t parent, uint32_t frame)
{
    struct path path = {.parent = parent, .frame = frame};

    return intern(tree, PATHS, &path);
}

uint32_t calltree_call_address(struct calltree *tree, uint32_t parent,
                               uint32_t module, uint64_t address)
{
    struct frame frame = {.function = calltree_function(tree, module, NULL),
                          .address = address};

    return calltree_path(tree, parent, calltree_frame(tree, frame));
}

uint32_t calltree_call_name(struct calltree *tree, uint32_t parent,
                            uint32_t module, const char *name)
{
    struct frame frame = {.function = calltree_function(tree, module, name)};

    return calltree_path(tree, parent, calltree_frame(tree, frame));
}

/* Add one row of 'from', given the new indices of all that it refers to. */
static uint32_t absorb_row(struct calltree *tree, const struct calltree *from,
                           enum table table, size_t i, uint32_t *const *maps)
{
    struct frame frame;

    switch (table) {
    case MODULES:
        return calltree_module(tree, from->modules.items[i].path,
                               from->modules.items[i].build_id);
    case FUNCTIONS:
        return calltree_function(tree,
                                 maps[MODULES][from->functions.items[i].module],
                                 from->functions.items[i].name);
    case FILES:
        return calltree_file(tree, from->files.items[i].path);
    case FRAMES:
        frame = from->frames.items[i];
        frame.function = maps[FUNCTIONS][frame.function];
        frame.file = maps[FILES][frame.file];
        return calltree_frame(tree, frame);
    default:
        return calltree_path(tree, maps[PATHS][from->paths.items[i].parent],
                             maps[FRAMES][from->paths.items[i].frame]);
    }
}

uint32_t *calltree_absorb(struct calltree *tree, const struct calltree *from)
{
    uint32_t *maps[TABLE_COUNT] = {0};

    for (enum table table = 0; table < TABLE_COUNT && !tree->failed; table++) {
        size_t count = table_rows(from, table)->count;

        maps[table] = calloc(count + 1, sizeof(uint32_t));
        tree->failed = !maps[table];
        for (size_t i = 1; maps[table] && i < count; i++)
            maps[table][i] = absorb_row(tree, from, table, i, maps);
    }
    for (enum table table = 0; table < PATHS; table++)
        free(maps[table]);
    if (!tree->failed)
        return maps[PATHS];
    free(maps[PATHS]);
    return NULL;
}
