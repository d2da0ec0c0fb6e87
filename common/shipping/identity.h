/* identity.h - which rank of which launch a process is, and the launchers. */
#ifndef HPCPROF_IDENTITY_H
#define HPCPROF_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct identity {
    char launcher[16]; /* "slurm", "openmpi", "hydra", ..., or "none" */
    char id[64];       /* fit for a file's name; launchers reuse these */
    uint64_t key;      /* equal in all ranks, and tells launches apart */
    uint32_t rank;
    uint32_t size;         /* 0 if the launcher does not say */
    uint32_t local_rank;   /* on this node */
    uint32_t local_size;   /* 0 if the launcher does not say */
    bool several_programs; /* known to be an MPMD launch */
    bool has_pmix;
};

/* Of this process. */
void identity_find(struct identity *identity);

/* Of any process. Returns false if no launcher started it. */
bool identity_of(struct identity *identity, char *const *environment,
                 pid_t pid);

/* As for a process that no launcher started. */
void identity_alone(struct identity *identity);

static inline bool identity_on_one_node(const struct identity *identity)
{
    return identity->size > 0 && identity->local_size == identity->size;
}

/* Whether the program of this path or name starts parallel jobs. */
bool is_launcher(const char *program);

#endif
