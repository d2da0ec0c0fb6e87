/* outline.c - the call tree as people read it. */
#include "merge/analysis/outline.h"

#include "merge/analysis/code.h"
#include "merge/analysis/tally.h"

#define UNKNOWN "[unknown]"

/* An MPI call has frames in wrappers and bindings, but is one function. */
#define MPI_MODULE "libmpi"

static uint32_t add_function(struct outline *outline, const char *module,
                             const char *name)
{
    struct calltree *tree = &outline->tree;

    return calltree_function(tree, calltree_module(tree, module, NULL), name);
}

static uint32_t add_call(struct outline *outline, uint32_t parent,
                         uint32_t function)
{
    struct calltree *tree = &outline->tree;

    return calltree_path(
        tree, parent,
        calltree_frame(tree, (struct frame){.function = function}));
}

static uint32_t translate(struct outline *outline,
                          const struct function *function)
{
    const char *module = outline->source->modules.items[function->module].path;
    char call[MPI_NAME_BYTES];

    if (code_mpi_call(module, function->name, call))
        return add_function(outline, MPI_MODULE, call);
    if (code_classify(module, function->name) == CODE_OWN)
        return 0;
    return add_function(outline, code_file_name(module),
                        function->name ? function->name : UNKNOWN);
}

static void add_path(struct outline *outline, uint32_t path,
                     const struct reading *reading)
{
    const struct calltree *source = outline->source;
    uint32_t call = outline->calls[source->paths.items[path].parent];
    const char *label = NULL;

    if (!reading->hidden)
        call = add_call(outline, call,
                        outline->functions[path_frame(source, path)->function]);
    outline->calls[path] = call;
    if (reading->activity == ACTIVITY_BARRIER)
        label = FUNCTION_OPENMP_IDLE;
    else if (reading->activity == ACTIVITY_DEVICE)
        label = FUNCTION_DEVICE_SYNC;
    else if (call == 0)
        label = UNKNOWN;
    outline->leaves[path] =
        label ? add_call(outline, call, add_function(outline, "", label))
              : call;
}

int outline_init(struct outline *outline, const struct calltree *source,
                 const struct reading *readings)
{
    *outline = (struct outline){
        .source = source,
        .calls = calloc(source->paths.count, sizeof(uint32_t)),
        .leaves = calloc(source->paths.count, sizeof(uint32_t)),
        .functions = calloc(source->functions.count, sizeof(uint32_t)),
    };
    if (calltree_init(&outline->tree) < 0 || !outline->calls ||
        !outline->leaves || !outline->functions)
        return -1;
    for (size_t i = 0; i < source->functions.count; i++)
        outline->functions[i] = translate(outline, &source->functions.items[i]);
    outline->leaves[0] = add_call(outline, 0, outline->functions[0]);
    for (uint32_t path = 1; path < source->paths.count; path++)
        add_path(outline, path, &readings[path]);
    return outline->tree.failed ? -1 : 0;
}

void outline_clear(struct outline *outline)
{
    calltree_clear(&outline->tree);
    free(outline->calls);
    free(outline->leaves);
    free(outline->functions);
    free(outline->listed);
    ARRAY_CLEAR(&outline->named);
}

uint32_t outline_mpi_call(struct outline *outline, uint32_t parent,
                          const char *name)
{
    return add_call(outline, parent, add_function(outline, MPI_MODULE, name));
}

bool outline_is_mpi_call(const struct outline *outline, uint32_t call)
{
    const struct calltree *tree = &outline->tree;

    return text_order(
               tree->modules.items[path_function(tree, call)->module].path,
               MPI_MODULE) == 0;
}

int outline_name(struct outline *outline, uint32_t call)
{
    size_t calls = outline->tree.paths.count;

    if (outline->tree.failed ||
        !ARRAY_GROW(&outline->named, calls - outline->named.count))
        return -1;
    for (; call && !outline->named.items[call];
         call = outline_parent(outline, call))
        outline->named.items[call] = true;
    return 0;
}

int outline_stack(const struct outline *outline, uint32_t call,
                  struct stack *stack)
{
    size_t depth = 0;

    for (uint32_t at = call; at; at = outline_parent(outline, at))
        depth++;
    if (!ARRAY_GROW(&stack->frames, depth))
        return -1;
    for (; call; call = outline_parent(outline, call))
        stack->frames.items[--depth].function =
            outline->listed[outline_function(outline, call)];
    return 0;
}

int outline_place(const struct outline *outline, uint32_t path,
                  struct source_place *place)
{
    const struct calltree *source = outline->source;
    const struct frame *frame = path_frame(source, path);

    place->line = frame->line;
    if (text_set(&place->function, path_function(source, path)->name) < 0)
        return -1;
    return text_set(&place->file, source->files.items[frame->file].path);
}
