/* result.h - the blocks of profile.hpcprof.
 *
 * BLOCK_COMMON holds the names, each BLOCK_RANKS some ranks in rank order, an
 * optional BLOCK_DIGEST the brief tables, and BLOCK_END what concerns all
 * ranks.
 */
#ifndef HPCPROF_MERGE_RESULT_H
#define HPCPROF_MERGE_RESULT_H

#include <stdio.h>

#include "merge/analysis/books.h"
#include "merge/analysis/job.h"

/* BLOCK_RANKS. As a struct profile has the same key, it reads one's ranks too.
 */
struct batch {
    ARRAY(struct rank) ranks;
};

/* BLOCK_END. */
struct colophon {
    char *version; /* of the hpcprof whose tables the digest has */
    struct books books;
    struct warnings warnings; /* those of the merge itself */
    uint64_t journals_stamp;  /* of the journals that were folded in and kept */
};

extern const struct schema batch_schema;
extern const struct schema colophon_schema;

/* Append ranks, which must ascend, as one or more blocks. */
int result_encode_ranks(const struct batch *batch, struct bytes *out,
                        struct error *err);

/* These leave a failed write for ferror to tell. */
int result_write_common(const struct profile *common, FILE *out,
                        struct error *err);

/* 'job' may be NULL. */
int result_write_end(const struct job *job, const struct colophon *end,
                     FILE *out, struct error *err);

#endif
