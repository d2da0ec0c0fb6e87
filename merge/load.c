/* load.c - from a directory, in whatever state a job left it, to tables. */
#include "merge/load.h"

#include "merge/analysis/tally.h"
#include "merge/assess.h"
#include "merge/directory.h"

/* A running job may replace a journal, or end, while it is being read. */
#define ATTEMPTS 3

/* The tables that a result has ready; NULL if they have to be computed. */
static struct job *read_digest(struct pile *pile, const struct job_query *query)
{
    struct job *job;

    if (!query->brief || query->event ||
        (query->ranks && query->ranks->ranges.count > 0) ||
        pile->digest.block.kind != BLOCK_DIGEST ||
        pile->colophon.warnings.list.count > pile->stored_warnings.list.count ||
        text_order(pile->colophon.version, HPCPROF_VERSION) != 0)
        return NULL;
    job = job_create();
    if (job && piece_decode(pile, &pile->digest, &job_schema, job, NULL) == 0 &&
        job_is_sound(job))
        return job;
    job_destroy(job);
    return NULL;
}

static struct job *read_pile(struct pile *pile, const char *directory,
                             const struct job_query *query, bool last_attempt,
                             struct error *err)
{
    struct job *job;

    if (pile_add_directory(pile, directory, false, err) < 0 ||
        (pile->changed && !last_attempt))
        return NULL;
    pile->changed = false;
    if (pile_survey(pile, query->progress, err) < 0) {
        if (!pile->flaw.text[0] && pile->seats.count == 0 && pile->results == 0)
            error_prefix(err, "%s", directory);
        return NULL;
    }
    job = read_digest(pile, query);
    return job ? job
               : assess(pile, query, pile_is_running(pile, directory), NULL,
                        err);
}

struct job *job_load(const char *named, const struct job_query *query,
                     struct error *err)
{
    char directory[PATH_MAX];
    struct job *job = NULL;
    bool again = true;

    if (directory_resolve(named, directory, err) < 0)
        return NULL;
    for (int attempt = 1; !job && again && attempt <= ATTEMPTS; attempt++) {
        struct pile *pile = pile_create();

        error_set(err, "out of memory reading %s", directory);
        if (!pile)
            return NULL;
        job = read_pile(pile, directory, query, attempt == ATTEMPTS, err);
        again = pile->changed;
        pile_destroy(pile);
    }
    if (job && text_set(&job->directory, directory) < 0) {
        error_set(err, "out of memory reading %s", directory);
        job_destroy(job);
        return NULL;
    }
    return job;
}
