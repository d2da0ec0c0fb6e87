/* fold.c - folding a launch's pieces into one stored result. */
#include "merge/fold.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "merge/analysis/tally.h"
#include "merge/assess.h"
#include "merge/directory.h"

/* The first directory comes last, so that the pile has its stamp. */
static int gather(struct pile *pile, const struct fold_request *request,
                  size_t *first_own, struct error *err)
{
    const char *target = request->count ? request->directories[0] : NULL;
    bool readable =
        target && (!request->blocks || access(target, R_OK | X_OK) == 0);
    for (size_t i = 1; i < request->count; i++)
        if (pile_add_directory(pile, request->directories[i], true, err) < 0)
            return -1;
    *first_own = pile->origins.count;
    if (readable && pile_add_directory(pile, target, true, err) < 0)
        return -1;
    if (request->blocks && pile_add_stream(pile, request->blocks, err) < 0)
        return -1;
    return pile_survey(pile, request->progress, err);
}

/* A journal that has changed since it was read has more to tell. */
static void remove_journals(const struct pile *pile, size_t first_own)
{
    for (size_t i = first_own; i < pile->origins.count; i++) {
        const struct origin *origin = &pile->origins.items[i];
        struct stat status;

        if (origin->removable && stat(origin->path, &status) == 0 &&
            status.st_ino == origin->inode && status.st_size == origin->size)
            unlink(origin->path);
    }
}

static int start_draft(struct draft *draft, const struct pile *pile,
                       const char *directory, struct error *err)
{
    char path[PATH_MAX];

    if (directory_join(directory, RESULT_PROFILE, path, err) < 0 ||
        draft_open(draft, path, err) < 0)
        return -1;
    if (result_write_common(&pile->common, draft->stream, err) == 0)
        return 0;
    draft_discard(draft);
    return -1;
}

/* Whether another merger has stored a result since the pile was collected. */
static bool is_overtaken(const struct pile *pile, const char *path)
{
    struct stat now;

    if (stat(path, &now) < 0)
        return false;
    ARRAY_EACH (origin, &pile->origins)
        if (origin->fd >= 0 && origin->inode == now.st_ino)
            return false;
    return true;
}

/* 'settled': no rank of the pile will have a later snapshot. */
static int finish_draft(struct draft *draft, struct pile *pile,
                        const struct job *job, bool settled, struct error *err)
{
    struct job brief = *job;
    bool cached = settled && job->ranks.count > BRIEF_RANKS_MAX;

    brief.ranks.count = 0;
    brief.links.count = 0;
    brief.threads.count = 0;
    pile->colophon.journals_stamp = settled ? pile->stamp : 0;
    if (text_set(&pile->colophon.version, HPCPROF_VERSION) < 0)
        return error_set(err, "out of memory");
    if (result_write_end(cached ? &brief : NULL, &pile->colophon, draft->stream,
                         err) < 0)
        return -1;
    /* That merger may have removed the journals of ranks that this lacks. */
    if ((!settled || job->missing.ranges.count > 0) &&
        is_overtaken(pile, draft->path))
        return error_set(err, "another merger has just stored a later one");
    return draft_commit(draft, err);
}

static struct job *store(struct pile *pile, const struct fold_request *request,
                         size_t first_own, struct error *err)
{
    const char *directory = request->directories[0];
    const struct job_query query = {.progress = request->progress};
    bool running = !request->closing && pile_is_running(pile, directory);
    bool settled = request->closing ? !pile_is_unended(pile) : !running;
    struct draft draft = {0};
    struct error why;
    int status = start_draft(&draft, pile, directory, &why);
    struct job *job = assess(pile, &query, running, draft.stream, err);

    if (job && status == 0)
        status = finish_draft(&draft, pile, job, settled, &why);
    draft_discard(&draft);
    if (!job)
        return NULL;
    /* Ranks that turn up later can be joined only with the calls in these. */
    if (status == 0 && settled && job->missing.ranges.count == 0) {
        remove_journals(pile, first_own);
        if (!request->closing)
            directory_tidy(directory);
    }
    if (status == 0)
        status = text_set(&job->directory, directory);
    else
        status = warnings_add(&job->warnings, WARNING_NOT_STORED,
                              "the result is not stored: %s", why.text);
    if (status == 0)
        return job;
    job_destroy(job);
    error_set(err, "out of memory");
    return NULL;
}

struct job *fold(const struct fold_request *request, struct error *err)
{
    struct pile *pile = pile_create();
    struct job *job = NULL;
    size_t first_own = 0;

    if (!pile)
        error_set(err, "out of memory");
    else if (gather(pile, request, &first_own, err) == 0)
        job = request->count > 0
                  ? store(pile, request, first_own, err)
                  : assess(pile, &(struct job_query){.brief = true}, false,
                           NULL, err);
    pile_destroy(pile);
    return job;
}

/* One rank of a directory, and the launch that it names. */
static int read_specimen(const char *directory, struct profile *specimen)
{
    struct pile *pile = pile_create();
    int status = -1;

    schema_init(&profile_schema, specimen);
    if (pile && pile_add_directory(pile, directory, true, NULL) == 0 &&
        pile->pieces.count > 0)
        status = piece_decode(pile, pile->pieces.items, &profile_schema,
                              specimen, NULL);
    if (status == 0 && pile->results > 0) {
        schema_clear(&launch_schema, &specimen->launch);
        status = schema_copy(&launch_schema, &specimen->launch,
                             &pile->common.launch);
    }
    pile_destroy(pile);
    return status == 0 && specimen->ranks.count > 0 ? 0 : -1;
}

/* Launchers reuse ids, but a rank has only one start. */
static bool starts_agree(const struct profile *one, const struct profile *other)
{
    const double day_ns = 86400e9;

    ARRAY_EACH (a, &one->ranks)
        ARRAY_EACH (b, &other->ranks)
            if (a->rank == b->rank)
                return a->start_unix_ns == b->start_unix_ns;
    return fabs((double)one->ranks.items[0].start_unix_ns -
                (double)other->ranks.items[0].start_unix_ns) < day_ns;
}

bool fold_is_same_launch(const char *one, const char *other)
{
    struct profile a;
    struct profile b;
    int status = read_specimen(one, &a);
    bool same = (status | read_specimen(other, &b)) == 0 &&
                text_order(a.launch.id, b.launch.id) == 0 &&
                a.launch.size == b.launch.size && starts_agree(&a, &b);

    profile_clear(&a);
    profile_clear(&b);
    return same;
}
