/* pile.h - whatever pieces a launch left, read as one stream of ranks.
 *
 * Add the pieces, survey them once, and then read the ranks as often as needed.
 * Only a few ranks are in memory at a time.
 */
#ifndef HPCPROF_MERGE_PILE_H
#define HPCPROF_MERGE_PILE_H

#include <sys/types.h>

#include "merge/result.h"

/* A journal, a stored result, or blocks that were handed over. */
struct origin {
    char *path;
    int fd; /* of a result; journals are too many to keep open */
    ino_t inode;
    off_t size;
    bool removable; /* a journal, all of which is in the pile */
};

/* A block of ranks. */
struct piece {
    struct block block;
    uint32_t origin;
    off_t offset;
    void *payload;       /* NULL if it must be read again */
    const uint32_t *map; /* from its paths to the common ones; NULL if equal */
    size_t paths;
};

/* Where a rank's latest snapshot is. */
struct seat {
    uint32_t rank;
    uint32_t piece;
    uint32_t position;
    uint64_t sequence;
    int64_t start_unix_ns;
    int64_t wall_ns;
    double due_unix_s; /* of the next snapshot; NAN if none will come */
    double interval_s;
    pid_t local_pid; /* if it ran on this host */
};

struct pile {
    struct profile common;
    struct colophon colophon;
    ARRAY(struct origin) origins;
    ARRAY(struct piece) pieces;
    ARRAY(uint32_t *) maps;
    ARRAY(struct seat) seats; /* in rank order; empty for a result alone */
    struct waits *waits;      /* NULL for a result alone */
    struct piece digest;      /* its kind is 0 if there is none */
    size_t results;
    size_t held_bytes;
    uint64_t stamp; /* of the journals in the directory added last */
    struct warnings stored_warnings; /* of the merges behind those results */
    struct error flaw;    /* the first reason why a piece was passed over */
    _Atomic bool changed; /* a failure came from a job that is still writing */
};

/* NULL if memory ran out. */
struct pile *pile_create(void);
void pile_destroy(struct pile *pile);

/* Add a directory's result and journals. Journals that the result already has
 * are passed over, unless 'all_journals'.
 */
int pile_add_directory(struct pile *pile, const char *directory,
                       bool all_journals, struct error *err);

/* Add the blocks that can be read from 'in' until its end. */
int pile_add_stream(struct pile *pile, FILE *in, struct error *err);

/* Find each rank's latest snapshot, align the call paths and join the MPI
 * calls. 'progress' may be NULL.
 */
int pile_survey(struct pile *pile, void (*progress)(double done),
                struct error *err);

struct pile_reader {
    const struct ranklist *ranks; /* NULL for all */
    /* In rank order, one at a time, on any thread. Fails for lack of memory. */
    int (*visit)(const struct rank *rank, void *context);
    void *context;
    FILE *copy; /* optional: gets the ranks as a result's blocks */
    void (*progress)(double done); /* optional */
};

int pile_read(struct pile *pile, const struct pile_reader *reader,
              struct error *err);

/* Whether the job still writes to 'directory'. Where that is in doubt, it waits
 * a few seconds for the next checkpoint.
 */
bool pile_is_running(const struct pile *pile, const char *directory);

/* Whether some rank was last seen alive. */
bool pile_is_unended(const struct pile *pile);

/* The rest is for the pile's own files. */

/* Of the work of reading journals, for telling progress. */
#define SURVEY_SHARE 0.4

/* These two are safe on several threads at once. */
int piece_decode(struct pile *pile, const struct piece *piece,
                 const struct schema *schema, void *object, struct error *err);
int piece_decode_ranks(struct pile *pile, const struct piece *piece,
                       struct batch *batch, struct error *err);

/* Once the seats are in order, split pieces whose ranks lie far apart. */
int pile_regroup(struct pile *pile, struct error *err);

/* Pass over part of an origin for the reason in 'why', with a warning. */
int pile_note_flaw(struct pile *pile, uint32_t origin, const struct error *why);

/* Add the call paths of a decoded block. Returns the map from its
 * paths, which the pile owns; NULL if memory ran out.
 */
const uint32_t *pile_absorb(struct pile *pile, const struct profile *profile);

#endif
