/* reading.c - what a thread is doing when its stack is a given path. */
#include "merge/analysis/reading.h"

#include <stdlib.h>
#include <string.h>

#include "common/model/samples.h"
#include "merge/analysis/code.h"

/* What a function's name and module tell, wherever it is called from. */
struct traits {
    enum code_kind kind;
    bool is_call;
    bool is_edge;
    bool is_program;
    bool is_truncation;
    bool is_unsampled;
    bool stalls;
    bool listens;
    bool is_standard;
};

static bool starts(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

static struct traits judge(const struct calltree *tree,
                           const struct function *function)
{
    const char *module = tree->modules.items[function->module].path;
    char call[MPI_NAME_BYTES];
    struct traits traits = {
        .kind = code_classify(module, function->name),
        .is_call = code_mpi_call(module, function->name, call),
        .is_truncation = starts(function->name, FUNCTION_TRUNCATED),
        .is_unsampled = starts(function->name, FUNCTION_UNSAMPLED),
        .is_standard = starts(function->name, "std::") ||
                       starts(function->name, "__gnu_cxx::"),
    };

    traits.is_edge = traits.is_call && (strcmp(call, "MPI_Init") == 0 ||
                                        strcmp(call, "MPI_Init_thread") == 0 ||
                                        strcmp(call, "MPI_Finalize") == 0);
    traits.stalls =
        traits.kind == CODE_FILE_IO ||
        (traits.kind == CODE_RUNTIME && code_stalls(function->name));
    traits.listens =
        traits.kind == CODE_RUNTIME && code_listens(function->name);
    traits.is_program = traits.kind == CODE_INTERPRETER ||
                        (traits.kind == CODE_USER && code_is_program(module));
    return traits;
}

static enum activity descend(enum activity above, enum code_kind kind)
{
    if (above == ACTIVITY_MPI || above == ACTIVITY_DEVICE)
        return above;
    switch (kind) {
    case CODE_MPI:
        return ACTIVITY_MPI;
    case CODE_DEVICE_SYNC:
        return ACTIVITY_DEVICE;
    case CODE_OPENMP:
        return ACTIVITY_BARRIER;
    case CODE_FILE_IO:
        return above == ACTIVITY_BARRIER ? above : ACTIVITY_FILE_IO;
    case CODE_CHILD_WAIT:
        return ACTIVITY_CHILD;
    case CODE_USER:
    case CODE_INTERPRETER:
        return ACTIVITY_WORK;
    default:
        return above;
    }
}

static struct reading extend(struct reading reading, uint32_t path,
                             const struct traits *traits)
{
    bool in_call = reading.mpi_path != 0;

    reading.hidden = traits->kind == CODE_OWN || (traits->is_call && in_call);
    reading.kind = traits->kind;
    reading.activity = descend(reading.activity, traits->kind);
    reading.truncated |= traits->is_truncation;
    reading.stalled |= traits->stalls;
    reading.listening |= traits->listens;
    reading.unsampled |= traits->is_unsampled;
    reading.in_program |= traits->is_program;
    reading.in_openmp |= traits->kind == CODE_OPENMP;
    if (traits->is_call && !in_call) {
        reading.mpi_path = path;
        reading.mpi_edge = traits->is_edge;
    }
    if (traits->kind == CODE_USER && reading.activity == ACTIVITY_WORK &&
        !traits->is_standard)
        reading.user_path = path;
    return reading;
}

struct reading *readings_create(const struct calltree *tree)
{
    struct traits *traits = calloc(tree->functions.count, sizeof(*traits));
    struct reading *readings =
        traits ? calloc(tree->paths.count, sizeof(*readings)) : NULL;

    if (readings) {
        for (size_t i = 0; i < tree->functions.count; i++)
            traits[i] = judge(tree, &tree->functions.items[i]);
        for (uint32_t path = 1; path < tree->paths.count; path++)
            readings[path] =
                extend(readings[tree->paths.items[path].parent], path,
                       &traits[path_frame(tree, path)->function]);
    }
    free(traits);
    return readings;
}
