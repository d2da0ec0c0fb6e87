/* scene.c - made-up jobs, and assertions about what is found in them. */
#include "tests/unit/findings/scene.h"

struct rank *scene_rank(struct profile *profile, const char *host)
{
    struct rank *rank =
        sketch_rank(profile, (uint32_t)profile->ranks.count, host, SCENE_S);

    sketch_window(rank, SCENE_S);
    return rank;
}

struct rank *scene_solver(struct profile *profile, const char *host,
                          double solve_s, int32_t cause)
{
    struct rank *rank = scene_rank(profile, host);
    struct mpi_site *site = sketch_mpi(profile, rank, "main;step;reduce",
                                       "MPI_Allreduce", SCENE_S - solve_s);

    if (cause != NO_RANK)
        sketch_wait(rank, site, WAIT_N_TO_N, cause, SCENE_S - solve_s);
    sketch_sample(profile, rank, "main;step;solve", solve_s);
    return rank;
}

void scene_text(char **text, const char *value)
{
    free(*text);
    *text = strdup(value);
    require(*text);
}

struct job *scene_job(struct profile *profile)
{
    struct job *job = sketch_job(profile, NULL);

    sketch_destroy(profile);
    require(job->verdict);
    if (getenv("SCENE_VERBOSE")) {
        print_message("%s\n", job->verdict);
        ARRAY_EACH (finding, &job->findings) {
            print_message("  %s: %s\n", finding->kind, finding->text);
            ARRAY_EACH (line, &finding->evidence)
                print_message("    %-6s %s\n", line->label ? line->label : "",
                              line->text);
        }
    }
    return job;
}

const struct job_finding *expect_first(const struct job *job, const char *kind,
                                       const char *ranks, const char *function)
{
    const struct job_finding *finding = job->findings.items;
    char list[256];

    require(job->findings.count > 0);
    assert_string_equal(finding->kind, kind);
    assert_string_equal(ranklist_format(&finding->ranks, list, sizeof(list)),
                        ranks);
    assert_string_equal(finding->function ? finding->function : "(none)",
                        function ? function : "(none)");
    require(finding->text && finding->advice);
    return finding;
}

size_t count_findings(const struct job *job, const char *kind)
{
    size_t count = 0;

    ARRAY_EACH (finding, &job->findings)
        count += strcmp(finding->kind, kind) == 0;
    return count;
}

const char *evidence_of(const struct job_finding *finding, const char *label)
{
    ARRAY_EACH (line, &finding->evidence)
        if (line->label && strcmp(line->label, label) == 0)
            return line->text;
    fail_msg("'%s' has no line '%s'", finding->text, label);
    abort();
}
