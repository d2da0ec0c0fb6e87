/* outline.h - the call tree as people read it: by function, whatever the line
 * or the library's directory, and without hpcprof's own frames.
 */
#ifndef HPCPROF_OUTLINE_H
#define HPCPROF_OUTLINE_H

#include "merge/analysis/job.h"
#include "merge/analysis/reading.h"

/* Innermost frames that are added to say what the time was. */
#define FUNCTION_OPENMP_IDLE "[OpenMP idle]"
#define FUNCTION_DEVICE_SYNC "[device sync]"

#define UNLISTED UINT32_MAX

struct outline {
    const struct calltree *source;
    struct calltree tree; /* its paths are "calls"; it grows */
    uint32_t *calls;      /* for each path of 'source' */
    uint32_t *leaves;     /* the same, or the label below it */
    uint32_t *functions;  /* for each function of 'source'; 0 if hidden */
    /* For each function of 'tree', its index in job.functions or UNLISTED,
     * once that table is made.
     */
    uint32_t *listed;
    ARRAY(bool) named; /* for each call: a stack in the tables has it */
};

/* -1 if memory ran out; outline_clear releases it either way. */
int outline_init(struct outline *outline, const struct calltree *source,
                 const struct reading *readings);
void outline_clear(struct outline *outline);

/* The call of an MPI function from 'parent'. 0 if memory ran out. */
uint32_t outline_mpi_call(struct outline *outline, uint32_t parent,
                          const char *name);

bool outline_is_mpi_call(const struct outline *outline, uint32_t call);

/* Have the functions of a call's stack listed, even if they took no time. */
int outline_name(struct outline *outline, uint32_t call);

/* The stack of a call whose functions are listed. */
int outline_stack(const struct outline *outline, uint32_t call,
                  struct stack *stack);

/* The function, file and line of a path of 'source'. */
int outline_place(const struct outline *outline, uint32_t path,
                  struct source_place *place);

static inline uint32_t outline_parent(const struct outline *outline,
                                      uint32_t call)
{
    return outline->tree.paths.items[call].parent;
}

static inline uint32_t outline_function(const struct outline *outline,
                                        uint32_t call)
{
    return path_frame(&outline->tree, call)->function;
}

#endif
