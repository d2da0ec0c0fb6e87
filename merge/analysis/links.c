/* links.c - the sparse communication matrix. */
#include "merge/analysis/pass.h"

static int by_receiver(const void *a, const void *b)
{
    return ORDER(((const struct job_link *)a)->to,
                 ((const struct job_link *)b)->to);
}

static int links_add(void *self, struct pass *pass, const struct rank *rank)
{
    struct job *job = pass->job;
    size_t first = job->links.count;

    (void)self;
    ARRAY_EACH (peer, &rank->mpi.peers) {
        struct job_link *link;

        if (peer->rank >= pass->input.common->launch.size)
            continue;
        link = ARRAY_PUSH(&job->links);
        if (!link)
            return -1;
        *link = (struct job_link){.from = rank->rank,
                                  .to = peer->rank,
                                  .messages = peer->messages,
                                  .sent_bytes = peer->sent_bytes};
    }
    if (job->links.count > first)
        qsort(job->links.items + first, job->links.count - first,
              sizeof(*job->links.items), by_receiver);
    return 0;
}

const struct part links_part = {.add = links_add};
