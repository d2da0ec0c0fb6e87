/* test_mpi_time.c - time in MPI that no one slow rank accounts for. */
#include "tests/unit/findings/scene.h"

/* Each rank is late in a third of the steps, for 'late_s' in all. */
static struct job *rotating(const char *late_stack, double late_s)
{
    struct profile *profile = sketch_create(3);
    double usual_s = SCENE_S - 3 * late_s;

    for (int i = 0; i < 3; i++) {
        struct rank *rank = scene_rank(profile, "a");
        struct mpi_site *site =
            sketch_mpi(profile, rank, "main", "MPI_Barrier", 2 * late_s);

        sketch_wait(rank, site, WAIT_BARRIER, (i + 1) % 3, late_s);
        sketch_wait(rank, site, WAIT_BARRIER, (i + 2) % 3, late_s);
        sketch_sample(profile, rank, "main;solve", usual_s * 2 / 3);
        sketch_sample(profile, rank, "main;solve", usual_s / 3)->tag = TAG_LATE;
        sketch_sample(profile, rank, late_stack, late_s)->tag = TAG_LATE;
    }
    return scene_job(profile);
}

static void finds_a_rotating_rank_behind_equal_totals(void **state)
{
    struct job *job = rotating("main;refine", 0.5);

    (void)state;
    assert_near(job->efficiency.load_balance, 1, 0.001);
    assert_near(expect_first(job, "imbalance", "0-2", "refine")->cost_s, 3,
                0.01);
    job_destroy(job);
}

static void trusts_no_late_marks_when_all_samples_have_them(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    for (int i = 0; i < 2; i++) {
        struct rank *rank = scene_solver(profile, "a", 7, 1 - i);

        ARRAY_EACH (sample, &rank->sampling.samples)
            sample->tag |= TAG_LATE;
    }
    job = scene_job(profile);
    assert_contains(expect_first(job, "imbalance", "0-1", "solve")->text,
                    "most of the work is in solve");
    job_destroy(job);
}

static void takes_a_little_jitter_for_the_machines(void **state)
{
    struct job *job = rotating("main;solve", 0.35);

    (void)state;
    assert_int_equal(job->findings.count, 0);
    assert_contains(job->verdict, "7% of this job was waiting");
    job_destroy(job);
}

static void ignores_steps_that_are_long_on_all_ranks(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    for (int i = 0; i < 2; i++) {
        struct rank *rank = scene_solver(profile, "a", 9.4, 1 - i);

        rank->sampling.samples.items[1].tag = TAG_LATE;
        sketch_sample(profile, rank, "main;step;pack", 0.5);
    }
    job = scene_job(profile);
    assert_int_equal(job->findings.count, 0);
    job_destroy(job);
}

static void names_the_work_of_ranks_that_run_one_at_a_time(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    scene_solver(profile, "a", 5, 1);
    scene_solver(profile, "a", 5, 0);
    job = scene_job(profile);
    assert_near(expect_first(job, "imbalance", "0-1", "solve")->gain_s, 5,
                0.01);
    job_destroy(job);
}

static void never_names_an_interpreter_as_a_caller(void **state)
{
    struct profile *profile = sketch_create(1);
    struct job *job;

    (void)state;
    sketch_mpi(profile, scene_rank(profile, "a"), "python3.11!PyObject_Call",
               "MPI_Bcast", 5);
    job = scene_job(profile);
    assert_string_equal(
        evidence_of(expect_first(job, "communication", "", NULL), "Where"),
        "MPI_Bcast");
    job_destroy(job);
}

static void judges_programs_apart(void **state)
{
    struct profile *profile = sketch_create(4);
    struct job *job;

    (void)state;
    for (int i = 0; i < 4; i++)
        scene_text(&scene_solver(profile, "a", i < 2 ? 10 : 3, 0)->program,
                   i < 2 ? "ocean" : "ice");
    job = scene_job(profile);
    assert_contains(expect_first(job, "communication", "0-1", NULL)->text,
                    "ice waits for program ocean");
    assert_int_equal(job->findings.count, 1);
    job_destroy(job);
}

static void tells_transfer_from_waiting(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    for (int i = 0; i < 2; i++) {
        struct rank *rank = scene_rank(profile, "a");
        struct mpi_site *site =
            sketch_mpi(profile, rank, "main;transpose", "MPI_Alltoall", 4);

        site->sent_bytes = site->calls << 20;
        sketch_wait(rank, site, WAIT_N_TO_N, 1 - i, 0.1);
        sketch_sample(profile, rank, "main;solve", 6);
    }
    job = scene_job(profile);
    assert_near(expect_first(job, "communication", "", "transpose")->cost_s,
                7.8, 0.01);
    assert_int_equal(job->findings.count, 1);
    job_destroy(job);
}

static void does_not_call_unjudged_time_transfer(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    scene_solver(profile, "a", 6, NO_RANK);
    scene_solver(profile, "a", 6, NO_RANK);
    job = scene_job(profile);
    assert_contains(expect_first(job, "communication", "", "reduce")->text,
                    "could not be told");
    job_destroy(job);
}

static void prefers_unjudged_time_to_a_trifling_wait(void **state)
{
    struct profile *profile = sketch_create(2);
    struct mpi_site *fence;
    struct rank *rank;
    struct job *job;

    (void)state;
    scene_solver(profile, "a", 10, 0);
    rank = scene_rank(profile, "a");
    sketch_wait(rank, sketch_mpi(profile, rank, "main", "MPI_Barrier", 0.01),
                WAIT_BARRIER, 0, 0.01);
    fence = sketch_mpi(profile, rank, "main", "MPI_Win_fence", 5);
    fence->wait_ns = 0;
    fence->unclassified_ns = rank->mpi.unclassified_ns = fence->time_ns;
    job = scene_job(profile);
    assert_contains(
        evidence_of(expect_first(job, "imbalance", "0", "solve"), "Wait"),
        "MPI_Win_fence");
    job_destroy(job);
}

static void does_not_acquit_a_job_whose_mpi_time_is_unknown(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    for (uint32_t i = 0; i < 2; i++) {
        struct rank *rank = sketch_rank(profile, i, "a", 10);

        sketch_sample(profile, rank, "main", 1);
        sketch_sample(profile, rank, FUNCTION_UNSAMPLED, 9)->count = 0;
    }
    job = scene_job(profile);
    assert_contains(job->verdict, "wasted is unknown");
    job_destroy(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_rotating_rank_behind_equal_totals),
        cmocka_unit_test(trusts_no_late_marks_when_all_samples_have_them),
        cmocka_unit_test(takes_a_little_jitter_for_the_machines),
        cmocka_unit_test(ignores_steps_that_are_long_on_all_ranks),
        cmocka_unit_test(names_the_work_of_ranks_that_run_one_at_a_time),
        cmocka_unit_test(never_names_an_interpreter_as_a_caller),
        cmocka_unit_test(judges_programs_apart),
        cmocka_unit_test(tells_transfer_from_waiting),
        cmocka_unit_test(does_not_call_unjudged_time_transfer),
        cmocka_unit_test(prefers_unjudged_time_to_a_trifling_wait),
        cmocka_unit_test(does_not_acquit_a_job_whose_mpi_time_is_unknown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
