/* phrase.c - a job's facts in words that every format shares. */
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"
#include "merge/report/words/text.h"

#define RANGE_LENGTH sizeof("16777215-16777215")
#define MOST_ARGUMENTS 200
#define MIB (1024.0 * 1024.0)

const char *phrase_function(const struct job *job, uint32_t function)
{
    if (function >= job->functions.count ||
        !job->functions.items[function].name)
        return "[unknown]";
    return job->functions.items[function].name;
}

const char *phrase_ranks(struct pool *pool, const struct ranklist *ranks,
                         size_t width)
{
    size_t size = width ? width + 1 : (ranks->ranges.count + 1) * RANGE_LENGTH;
    char *text = pool_alloc(pool, size, 1);

    return text ? ranklist_format(ranks, text, size) : "";
}

const char *phrase_command(struct pool *pool, const struct job *job)
{
    const char *line = "";

    ARRAY_EACH (argument, &job->launch.command) {
        if (argument - job->launch.command.items == MOST_ARGUMENTS)
            return pool_join(pool, line, " ", "...");
        line =
            pool_join(pool, line, " ",
                      text_quote(pool, argument->text ? argument->text : ""));
    }
    if (!line[0] && job->launch.mode == LAUNCH_NODE)
        return "the whole node";
    return line[0] ? line : "unknown command";
}

const char *phrase_size(struct pool *pool, const struct job *job)
{
    uint32_t size = job->launch.size;
    const char *ranks = quantity_plural(pool, size, "rank");
    size_t selected = ranklist_count(&job->selected);
    size_t missing = ranklist_count(&job->missing);

    if (job->launch.mode == LAUNCH_ATTACH || job->launch.mode == LAUNCH_NODE)
        ranks = pool_printf(pool, "%s process%s", quantity_count(pool, size),
                            size == 1 ? "" : "es");
    if (missing && !selected)
        ranks = pool_printf(
            pool, "%s of %s",
            quantity_count(pool, (double)size - (double)missing), ranks);
    if (selected)
        ranks = pool_printf(pool, "rank%s %s of %s", selected == 1 ? "" : "s",
                            phrase_ranks(pool, &job->selected, 16),
                            quantity_count(pool, size));
    return pool_printf(pool, "%s on %s", ranks,
                       quantity_plural(pool, job->nodes.count, "node"));
}

const char *phrase_line(struct pool *pool, const char *file, uint32_t line)
{
    if (!file || !file[0])
        return NULL;
    return line ? pool_printf(pool, "%s:%u", basename(file), line)
                : basename(file);
}

const char *phrase_directory(const struct job *job)
{
    const char *path = job->directory;
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof(here)) ? strlen(here) : 0;

    if (!path)
        return NULL;
    if (length > 1 && strncmp(path, here, length) == 0 && path[length] == '/')
        path += length + 1;
    while (strncmp(path, "./", 2) == 0 && path[2] && !strchr("-/", path[2]))
        path += 2;
    return path[0] ? path : ".";
}

/* Slurm's M and G are powers of two. */
static const char *memory_request(struct pool *pool, double bytes)
{
    if (bytes >= 10 * 1024 * MIB)
        return pool_printf(pool, "--mem=%.0fG", ceil(bytes / MIB / 1024));
    return pool_printf(pool, "--mem=%.0fM", ceil(bytes / MIB));
}

const char *phrase_memory(struct pool *pool, const struct job *job,
                          const char *separator)
{
    double rank_bytes = job->over_ranks.peak_rss_bytes.max, node_bytes = NAN;
    const char *text = "";

    ARRAY_EACH (node, &job->nodes)
        node_bytes = fmax(node_bytes, quantity_of(node->peak_rss_bytes));
    if (rank_bytes > 0)
        text =
            pool_printf(pool, "%s per rank", quantity_bytes(pool, rank_bytes));
    /* A node needs room for the ranks that are not shown, too. */
    if (job->selected.ranges.count || job->missing.ranges.count)
        return text[0] ? pool_printf(pool, "peak %s", text) : "";
    if (node_bytes > 0)
        text = pool_join(
            pool, text, ", ",
            pool_printf(pool, "%s per node", quantity_bytes(pool, node_bytes)));
    if (!text[0])
        return "";
    text = pool_printf(pool, "peak %s", text);
    if (job->advised_memory_bytes <= 0)
        return text;
    return pool_printf(pool, "%s%sask for %s", text, separator,
                       memory_request(pool, job->advised_memory_bytes));
}

static const char *missing_clause(struct pool *pool, const struct job *job)
{
    size_t missing = ranklist_count(&job->missing);

    if (!missing)
        return "";
    return pool_printf(pool, "%s missing (%s)",
                       quantity_plural(pool, missing, "rank"),
                       phrase_ranks(pool, &job->missing, 20));
}

static const char *share_clause(struct pool *pool, const char *format,
                                double share)
{
    return isnan(share)
               ? ""
               : pool_printf(pool, format, quantity_share(pool, share));
}

static const char *samples_clause(struct pool *pool, const struct trust *trust,
                                  const char *separator)
{
    const char *text;

    if (trust->samples <= 0)
        return "";
    text = quantity_plural(pool, trust->samples, "sample");
    if (trust->lost_samples > 0)
        text = pool_printf(pool, "%s, %s lost", text,
                           quantity_count(pool, trust->lost_samples));
    text = pool_join(
        pool, text, separator,
        share_clause(pool, "%s of stacks complete",
                     quantity_of(trust->complete_stacks) / trust->samples));
    return pool_join(
        pool, text, separator,
        share_clause(pool, "sampling error %s", trust->sampling_error));
}

static bool mpi_source_is(const struct job *job, const char *source)
{
    return job->mpi_source && strcmp(job->mpi_source, source) == 0;
}

const char *phrase_trust(struct pool *pool, const struct job *job,
                         const char *separator)
{
    const char *clauses[] = {
        missing_clause(pool, job),
        mpi_source_is(job, "estimated") ? "MPI time estimated from samples"
                                        : "",
        samples_clause(pool, &job->trust, separator),
        share_clause(pool, "ranks got %s of their cores",
                     job->trust.core_share),
        job->trust.cost_share > 1
            ? "hpcprof took more CPU than the job"
            : share_clause(pool, "hpcprof cost %s", job->trust.cost_share),
    };
    const char *text = "";

    for (size_t i = 0; i < COUNT_OF(clauses); i++)
        text = pool_join(pool, text, separator, clauses[i]);
    return text;
}

const char *phrase_no_samples(struct pool *pool, const struct job *job)
{
    if (job->trust.no_samples_why)
        return job->trust.no_samples_why;
    return pool_printf(pool, "There are no samples of %s.",
                       job->event ? job->event : "time");
}

const char *phrase_sampled_unit(const struct job *job)
{
    if (!job->event)
        return "s";
    ARRAY_EACH (counter, &job->counters)
        if (counter->name && strcasecmp(counter->name, job->event) == 0 &&
            counter->unit && strcmp(counter->unit, "ns") == 0)
            return "ns";
    return "count";
}

bool job_is_one_rank(const struct job *job)
{
    return job->launch.size == 1 || ranklist_count(&job->selected) == 1;
}

bool job_has_mpi(const struct job *job)
{
    return job->mpi_source && !mpi_source_is(job, "none");
}

const char *phrase_no_mpi(const struct job *job)
{
    if (mpi_source_is(job, "estimated"))
        return "MPI calls could not be intercepted, so their time is only "
               "estimated from samples.";
    return job_has_mpi(job) ? "There were none between MPI_Init and "
                              "MPI_Finalize."
                            : "No MPI calls were seen in this job.";
}
