/* symbols.c - giving addresses their functions, files and lines. */
#include "agent/symbols/symbols.h"

#include <stdlib.h>

#include "agent/symbols/binary.h"

struct symbols {
    struct calltree known;           /* numbers the modules */
    ARRAY(struct binary *) binaries; /* by that number */
};

/* One call of symbols_name. */
struct naming {
    struct symbols *symbols;
    struct calltree *named;
    const struct calltree *raw;
    struct warnings *warnings;
    uint32_t *paths;  /* for each raw path, the named one */
    uint32_t *depths; /* and its depth */
};

struct symbols *symbols_create(void)
{
    struct symbols *symbols = calloc(1, sizeof(*symbols));

    if (symbols && calltree_init(&symbols->known) == 0)
        return symbols;
    symbols_destroy(symbols);
    return NULL;
}

void symbols_destroy(struct symbols *symbols)
{
    if (!symbols)
        return;
    ARRAY_EACH (binary, &symbols->binaries)
        binary_destroy(*binary);
    ARRAY_CLEAR(&symbols->binaries);
    calltree_clear(&symbols->known);
    free(symbols);
}

static struct binary *find_binary(struct symbols *symbols,
                                  const struct module *module)
{
    size_t number =
        calltree_module(&symbols->known, module->path, module->build_id);
    size_t count = symbols->binaries.count;

    if (symbols->known.failed ||
        (number >= count &&
         !ARRAY_GROW(&symbols->binaries, number + 1 - count)))
        return NULL;
    if (!symbols->binaries.items[number])
        symbols->binaries.items[number] = binary_create(module);
    return symbols->binaries.items[number];
}

static const struct positions *
find_positions(struct naming *naming, const struct module *module, uint64_t at)
{
    struct binary *binary = find_binary(naming->symbols, module);

    if (!binary)
        return NULL;
    if (binary_trouble(binary))
        warnings_add(naming->warnings, "no_symbols",
                     "functions of %s appear as addresses, because %s",
                     module->path, binary_trouble(binary));
    return binary_find(binary, at);
}

/* Extend the named form of raw path 'i' by one frame. */
static void descend(struct naming *naming, size_t i, uint32_t module,
                    const struct position *position, bool inlined)
{
    struct calltree *named = naming->named;
    struct frame frame = {
        .function = calltree_function(named, module, position->name),
        .file = calltree_file(named, position->file),
        .line = position->line,
        .inlined = inlined,
    };

    /* Inlining can deepen a stack past what readers accept. */
    if (naming->depths[i] == CALLTREE_MAX_DEPTH)
        return;
    naming->depths[i]++;
    naming->paths[i] =
        calltree_path(named, naming->paths[i], calltree_frame(named, frame));
}

static int name_path(struct naming *naming, size_t i)
{
    const struct calltree *raw = naming->raw;
    const struct frame *frame = path_frame(raw, i);
    const struct function *function = path_function(raw, i);
    const struct module *module = &raw->modules.items[function->module];
    uint32_t named_module =
        calltree_module(naming->named, module->path, module->build_id);
    const struct positions *positions;

    naming->paths[i] = naming->paths[raw->paths.items[i].parent];
    naming->depths[i] = naming->depths[raw->paths.items[i].parent];
    if (function->name) {
        struct position given = {.name = function->name,
                                 .file = raw->files.items[frame->file].path,
                                 .line = frame->line};

        descend(naming, i, named_module, &given, frame->inlined);
        return 0;
    }
    positions = find_positions(naming, module, frame->address);
    if (!positions)
        return -1;
    ARRAY_EACH (position, &positions->list)
        descend(naming, i, named_module, position,
                position != positions->list.items);
    return 0;
}

uint32_t *symbols_name(struct symbols *symbols, struct calltree *named,
                       const struct calltree *raw, struct warnings *warnings)
{
    struct naming naming = {
        .symbols = symbols,
        .named = named,
        .raw = raw,
        .warnings = warnings,
        .paths = calloc(raw->paths.count, sizeof(uint32_t)),
        .depths = calloc(raw->paths.count, sizeof(uint32_t)),
    };
    bool failed = !naming.paths || !naming.depths;

    for (size_t i = 1; !failed && i < raw->paths.count; i++)
        failed = name_path(&naming, i) < 0 || named->failed;
    free(naming.depths);
    if (!failed)
        return naming.paths;
    free(naming.paths);
    return NULL;
}
