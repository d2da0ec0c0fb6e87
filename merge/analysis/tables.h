/* tables.h - a job's tables, from one pass over its ranks. */
#ifndef HPCPROF_TABLES_H
#define HPCPROF_TABLES_H

#include "merge/analysis/books.h"
#include "merge/analysis/job.h"

/* All of it must outlive the tables. */
struct tables_input {
    const struct profile *common;    /* its ranks are not looked at */
    const struct warnings *warnings; /* those of the merge itself */
    /* If they are still open, every rank must be added, and they get closed. */
    struct books *books;
    const struct ranklist *selected; /* NULL for all */
    const char *event;               /* NULL for time */
    bool running;
    int64_t now_unix_ns;
};

struct tables;

/* They fill in 'job', which stays the caller's. NULL if memory ran out. */
struct tables *tables_create(const struct tables_input *input, struct job *job);
void tables_destroy(struct tables *tables);

/* Add ranks of the books in rank order. -1 if memory ran out. */
int tables_add(struct tables *tables, const struct rank *rank);

/* Fails if the event was not recorded, or for lack of memory. */
int tables_finish(struct tables *tables, struct error *err);

/* From then on: for each function of the common tree, its index in
 * job.functions, or UINT32_MAX.
 */
const uint32_t *tables_function_map(const struct tables *tables);

/* Choose the ranks for job.rank_trees, and add them once more. */
int trees_choose(const struct job *job, struct ranklist *ranks);
int tables_add_tree(struct tables *tables, const struct rank *rank);

#endif
