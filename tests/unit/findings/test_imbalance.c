/* test_imbalance.c - which ranks and functions are blamed for waiting. */
#include <stdio.h>

#include "tests/unit/findings/scene.h"

static struct profile *one_slow_rank(int32_t cause)
{
    struct profile *profile = sketch_create(4);

    for (int i = 0; i < 4; i++)
        scene_solver(profile, "a", i == 2 ? 10 : 2, cause);
    return profile;
}

static void names_the_slow_rank_and_the_gain(void **state)
{
    struct job *job = scene_job(one_slow_rank(2));
    const struct job_finding *found =
        expect_first(job, "imbalance", "2", "solve");

    (void)state;
    assert_int_equal(job->findings.count, 1);
    assert_near(found->cost_s, 24, 0.01);
    assert_near(found->gain_s, 6, 0.01);
    assert_int_equal(found->stack.frames.count, 3);
    assert_string_equal(job->verdict, "60% of this job was waiting (24 of 40 "
                                      "rank-seconds), nearly all from load "
                                      "imbalance.");
    assert_contains(evidence_of(found, "Wait"), "ranks 0-1,3 wait");
    assert_contains(evidence_of(found, "Wait"),
                    "MPI_Allreduce < reduce < step");
    assert_string_equal(job->waits.items[0].cause_function, "solve");
    job_destroy(job);
}

static void looks_past_a_main_thread_that_joins(void **state)
{
    (void)state;
    for (int asleep = 0; asleep < 2; asleep++) {
        struct profile *profile = sketch_create(2);
        struct job *job;

        for (int i = 0; i < 2; i++) {
            struct rank *rank = scene_rank(profile, "a");
            double extra_s = i ? 7 : 0;
            uint32_t worker =
                sketch_thread(rank, "app", asleep ? 2 : 2 + extra_s);
            struct sample *sample = sketch_sample(
                profile, rank, "run;extra;libc.so.6!nanosleep", extra_s);

            sample->thread = worker;
            sample->state = asleep ? SAMPLE_OFF_CPU : SAMPLE_ON_CPU;
            sketch_sample(profile, rank, "run;solve", 2)->thread = worker;
            sketch_sample(profile, rank, "main;libc.so.6!pthread_join",
                          2 + extra_s)
                ->state = SAMPLE_OFF_CPU;
            sketch_mpi(profile, rank, "main", "MPI_Barrier", 8 - extra_s);
        }
        job = scene_job(profile);
        assert_int_equal(
            strstr(expect_first(job, "imbalance", "1", "extra")->text,
                   "asleep") != NULL,
            asleep);
        job_destroy(job);
    }
}

static void needs_no_waits(void **state)
{
    struct job *job = scene_job(one_slow_rank(NO_RANK));

    (void)state;
    expect_first(job, "imbalance", "2", "solve");
    assert_int_equal(job->findings.count, 1);
    job_destroy(job);
}

static void does_not_blame_selected_ranks_for_the_others(void **state)
{
    struct profile *profile = one_slow_rank(2);
    struct ranklist ranks = {0};
    struct job *job;

    (void)state;
    require(ranklist_add(&ranks, 0, 1) == 0);
    job = sketch_job(profile, &(struct job_query){.ranks = &ranks});
    assert_int_equal(job->findings.count, 0);
    assert_contains(job->verdict, "for rank 2, outside this selection");
    job_destroy(job);
    ranklist_clear(&ranks);
    sketch_destroy(profile);
}

static void ignores_losses_under_five_percent(void **state)
{
    (void)state;
    for (size_t over = 0; over < 2; over++) {
        struct profile *profile = sketch_create(2);
        struct job *job;

        scene_solver(profile, "a", 10, 0);
        scene_solver(profile, "a", over ? 8.9 : 9.1, 0);
        job = scene_job(profile);
        assert_int_equal(job->findings.count, over);
        job_destroy(job);
    }
}

/* Both ranks solve for 6 s; rank 0 also spends 4 s in 'extra'. */
static struct profile *with_extra(const char *extra, enum sample_state how)
{
    struct profile *profile = sketch_create(2);
    struct rank *rank = scene_rank(profile, "a");

    sketch_sample(profile, rank, "main;step;solve", 6);
    sketch_sample(profile, rank, extra, 4)->state = how;
    scene_solver(profile, "a", 6, 0);
    return profile;
}

static void names_the_excess_in_the_users_own_code(void **state)
{
    static const struct {
        const char *stack;
        enum sample_state how;
        const char *function;
        const char *text;
    } cases[] = {
        {"main;refine", SAMPLE_ON_CPU, "refine", "computes"},
        {"main;pack;libc.so.6!memcpy", SAMPLE_ON_CPU, "pack", "in pack"},
        {"main;libblas.so.3!dgemm_", SAMPLE_ON_CPU, "dgemm_", "in dgemm_"},
        {"main;nap;libc.so.6!nanosleep", SAMPLE_OFF_CPU, "nap", "asleep"},
        {"main;dump;libc.so.6!fsync", SAMPLE_OFF_CPU, "dump", "file I/O"},
        {"python3.11!_PyEval_EvalFrameDefault", SAMPLE_ON_CPU, NULL, "Rank 0"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct job *job = scene_job(with_extra(cases[i].stack, cases[i].how));

        assert_contains(
            expect_first(job, "imbalance", "0", cases[i].function)->text,
            cases[i].text);
        job_destroy(job);
    }
}

static void climbs_to_the_caller_of_a_scattered_excess(void **state)
{
    struct profile *profile = sketch_create(2);
    struct rank *rank = scene_rank(profile, "a");
    struct job *job;

    (void)state;
    sketch_sample(profile, rank, "main;step;solve", 6);
    for (int i = 0; i < 10; i++) {
        char stack[64];

        snprintf(stack, sizeof(stack), "main;step;chemistry;reaction%d", i);
        sketch_sample(profile, rank, stack, 0.4);
    }
    scene_solver(profile, "a", 6, 0);
    job = scene_job(profile);
    expect_first(job, "imbalance", "0", "chemistry");
    job_destroy(job);
}

static void names_no_function_from_a_few_samples(void **state)
{
    struct profile *profile = with_extra("main;refine", SAMPLE_ON_CPU);
    struct job *job;

    (void)state;
    profile->ranks.items[0].sampling.samples.items[1].count = 2;
    job = scene_job(profile);
    expect_first(job, "imbalance", "0", NULL);
    job_destroy(job);
}

static void tells_when_the_one_stall_was(void **state)
{
    struct profile *profile = with_extra("main;rebuild", SAMPLE_ON_CPU);
    struct rank *rank = &profile->ranks.items[0];
    const struct job_finding *found;
    struct job *job;

    (void)state;
    sketch_mpi(profile, rank, "main;reduce", "MPI_Allreduce", 0.01);
    for (int at_s = 1; at_s <= 10; at_s++) {
        struct gauge *gauge = ARRAY_PUSH(&rank->timeline);

        require(gauge);
        gauge->at_ns = rank->start_ns + sketch_ns(at_s);
        gauge->mpi_ns =
            sketch_ns(0.001 * (at_s >= 3 && at_s <= 7 ? 3 : at_s)) + at_s;
    }
    job = scene_job(profile);
    found = expect_first(job, "imbalance", "0", "rebuild");
    assert_string_equal(
        evidence_of(found, "When"),
        "one stall of at least 4.0 s, about 3.0 s into the run");
    assert_near(found->gain_s, 4, 0.02);
    job_destroy(job);
}

static void follows_a_chain(void **state)
{
    struct profile *profile = sketch_create(4);
    struct job *job;

    (void)state;
    for (int i = 0; i < 4; i++)
        scene_solver(profile, "a", i ? 2 : 10, 0)->mpi.waits.items[0].peer =
            i - 1;
    job = scene_job(profile);
    assert_string_equal(
        evidence_of(expect_first(job, "imbalance", "0", "solve"), "Chain"),
        "rank 3 waits for 2, which waits for 1, which waits for 0");
    job_destroy(job);
}

static void compares_run_times_without_mpi(void **state)
{
    struct profile *profile = sketch_create(3);
    struct job *job;

    (void)state;
    for (uint32_t i = 0; i < 3; i++)
        sketch_sample(profile, sketch_rank(profile, i, "a", i == 1 ? 9 : 3),
                      "main;align", i == 1 ? 9 : 3);
    job = scene_job(profile);
    assert_contains(expect_first(job, "imbalance", "1", "align")->text,
                    "runs for 9.0 s");
    job_destroy(job);
}

static void finds_one_rank_among_thousands(void **state)
{
    struct profile *profile = sketch_create(3000);
    struct job *job;

    (void)state;
    for (int i = 0; i < 3000; i++)
        scene_solver(profile, "a", i == 1234 ? 10 : 7 + (i % 10) / 10.0, 1234);
    job = scene_job(profile);
    expect_first(job, "imbalance", "1234", "solve");
    job_destroy(job);
}

static void survives_wild_indices(void **state)
{
    struct profile *profile = one_slow_rank(2);
    struct job *job;

    (void)state;
    ARRAY_EACH (rank, &profile->ranks) {
        rank->mpi.open_site = 77;
        rank->mpi.open_peer = INT64_MAX;
        rank->mpi.waits.items[0].peer = 1 << 30;
        rank->mpi.waits.items[0].cause_site = UINT32_MAX;
        scene_text(&rank->placement.cpus, "0-16000000");
        scene_text(&rank->placement.cores, "nonsense");
        ARRAY_EACH (sample, &rank->sampling.samples)
            sample->thread = UINT32_MAX;
    }
    job = scene_job(profile);
    expect_first(job, "imbalance", "2", "solve");
    job_destroy(job);
}

static void says_what_the_window_leaves_out(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    sketch_window(sketch_rank(profile, 0, "a", 2), 2);
    sketch_window(sketch_rank(profile, 1, "a", 10), 2);
    job = scene_job(profile);
    assert_contains(job->verdict, "not judged: the 8.0 s that rank 1 spent");
    job_destroy(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_the_slow_rank_and_the_gain),
        cmocka_unit_test(looks_past_a_main_thread_that_joins),
        cmocka_unit_test(needs_no_waits),
        cmocka_unit_test(does_not_blame_selected_ranks_for_the_others),
        cmocka_unit_test(ignores_losses_under_five_percent),
        cmocka_unit_test(names_the_excess_in_the_users_own_code),
        cmocka_unit_test(climbs_to_the_caller_of_a_scattered_excess),
        cmocka_unit_test(names_no_function_from_a_few_samples),
        cmocka_unit_test(tells_when_the_one_stall_was),
        cmocka_unit_test(follows_a_chain),
        cmocka_unit_test(compares_run_times_without_mpi),
        cmocka_unit_test(finds_one_rank_among_thousands),
        cmocka_unit_test(survives_wild_indices),
        cmocka_unit_test(says_what_the_window_leaves_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
