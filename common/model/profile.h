/* profile.h - some ranks of one launch: an agent's one, a node's, or all. */
#ifndef HPCPROF_MODEL_PROFILE_H
#define HPCPROF_MODEL_PROFILE_H

#include "common/codec/block.h"
#include "common/model/calltree.h"
#include "common/model/rank.h"

/* How the name of a result's directory starts, and the names in it. */
#define RESULT_PREFIX "hpcprof-"
#define RESULT_PROFILE "profile.hpcprof"
#define RESULT_TEXT "report.txt"
#define RESULT_HTML "report.html"
#define JOURNAL_SUFFIX ".journal"
#define RESULT_TOKEN ".open"
#define ROSTER_PREFIX ".roster-"

enum launch_mode {
    LAUNCH_PROFILE,
    LAUNCH_STAT,
    LAUNCH_ATTACH, /* each process is a rank */
    LAUNCH_NODE,   /* the same, for every process of a node */
};

struct argument {
    char *text;
};

struct launch {
    char *id;
    char *launcher; /* "slurm", "openmpi", "hydra", ..., or "none" */
    char *version;  /* of the hpcprof that recorded it */
    uint32_t size;  /* the number of ranks */
    uint32_t mode;  /* enum launch_mode */
    int64_t time_limit_unix_ns; /* when the batch job's ends, or UNMEASURED */
    ARRAY(struct argument) command;
};

struct node {
    char *host;
    struct topology topology;
    ARRAY(struct counter) counters; /* those that are read once per node */
};

struct profile {
    struct launch launch;
    struct calltree tree;
    ARRAY(struct node) nodes;
    ARRAY(struct rank) ranks;
    struct warnings warnings; /* those that belong to no rank */
};

extern const struct schema argument_schema;
extern const struct schema launch_schema;
extern const struct schema node_schema;
extern const struct schema profile_schema;

/* Make an empty profile. Whatever the outcome, profile_clear releases it. */
int profile_init(struct profile *profile);
void profile_clear(struct profile *profile);

/* Append the profile to 'out' as a block of this kind. */
int profile_encode(const struct profile *profile, enum block_kind kind,
                   struct bytes *out, struct error *err);

/* Decode and validate a block, in memory or at 'offset' in a file, into the
 * uninitialised 'profile'. On failure nothing is left to clear.
 */
int profile_decode(struct profile *profile, const struct block *block,
                   const void *payload, struct error *err);
int profile_load(struct profile *profile, const struct block *block, int fd,
                 off_t offset, struct error *err);

/* Check that a decoded rank's number, paths and instants are in range. */
int rank_validate(const struct rank *rank, const struct calltree *tree,
                  struct error *err);

/* Replace each of the rank's paths by its entry in 'map'. */
void rank_remap(struct rank *rank, const uint32_t *map);

#endif
