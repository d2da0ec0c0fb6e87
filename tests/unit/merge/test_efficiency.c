/* test_efficiency.c - each rank's times, and the efficiencies that follow. */
#include <math.h>
#include <signal.h>

#include "tests/unit/merge/sketch.h"

#define EXACT 1e-6

static struct rank *add_rank(struct profile *profile, uint32_t number,
                             double work_s, double wait_s, double transfer_s,
                             int32_t cause)
{
    double wall_s = work_s + wait_s + transfer_s;
    struct rank *rank =
        sketch_rank(profile, number, number % 2 ? "b" : "a", wall_s);

    sketch_window(rank, wall_s);
    sketch_sample(profile, rank, "main;solve", work_s);
    sketch_wait(
        rank,
        sketch_mpi(profile, rank, "main;swap", "MPI_Recv", wait_s + transfer_s),
        WAIT_LATE_SENDER, cause, wait_s);
    return rank;
}

static struct job *finish(struct profile *profile)
{
    struct job *job = sketch_job(profile, NULL);

    sketch_destroy(profile);
    return job;
}

static void spinning_counts_as_waiting(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    add_rank(profile, 0, 8, 1, 1, 1);
    add_rank(profile, 1, 2, 7, 1, 0);
    job = finish(profile);
    assert_string_equal(job->state, "finished");
    assert_string_equal(job->mpi_source, "intercepted");
    assert_near(job->efficiency.parallel, 0.5, EXACT);
    assert_near(job->efficiency.load_balance, 5.0 / 8, EXACT);
    assert_near(job->efficiency.communication, 0.8, EXACT);
    assert_near(job->efficiency.serialisation, 8.0 / 9, EXACT);
    assert_near(job->efficiency.transfer, 0.9, EXACT);
    assert_near(job->wasted_s, 10, EXACT);
    assert_near(job->ranks.items[0].caused_wait_s, 7, EXACT);
    assert_near(job->ranks.items[1].transfer_s, 1, EXACT);
    assert_int_equal(job->groups.count, 2);
    job_destroy(job);
}

static void the_window_lasts_until_the_last_rank_finalizes(void **state)
{
    /* The second node's clock is 5 s ahead, whether or not the calls told. */
    (void)state;
    for (int aligned = 0; aligned < 2; aligned++) {
        struct profile *profile = sketch_create(2);
        struct rank *early;
        struct job *job;

        add_rank(profile, 0, 10, 0, 0, 1);
        early = add_rank(profile, 1, 4, 0, 0, 0);
        early->start_unix_ns += sketch_ns(5);
        early->mpi.clock_aligned = aligned;
        early->mpi.clock_offset_ns = aligned ? -sketch_ns(5) : 0;
        job = finish(profile);
        assert_near(job->ranks.items[1].mpi_s, 6, EXACT);
        assert_near(job->ranks.items[1].wait_s, 6, EXACT);
        assert_near(job->ranks.items[0].caused_wait_s, 6, EXACT);
        assert_near(job->efficiency.parallel, 0.7, EXACT);
        assert_int_equal(job->waits.items[0].kind, WAIT_FINALIZE);
        assert_true(ranklist_has(&job->waits.items[0].causes, 0));
        assert_string_equal(job->sites.items[0].call, "MPI_Finalize");
        assert_near(job->sites.items[0].time_s.sum, 6, EXACT);
        job_destroy(job);
    }
}

static void unjudged_time_is_never_transfer(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    add_rank(profile, 0, 6, 0, 4, 1)->mpi.unclassified_ns = sketch_ns(4);
    add_rank(profile, 1, 6, 0, 4, 0)->mpi.unclassified_ns = sketch_ns(3);
    job = finish(profile);
    assert_near(job->ranks.items[0].transfer_s, 0, EXACT);
    assert_near(job->efficiency.communication, 0.6, EXACT);
    assert_true(isnan(job->efficiency.transfer));
    assert_true(isnan(job->efficiency.serialisation));
    job_destroy(job);
}

static void without_mpi_run_times_tell_the_imbalance(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    sketch_rank(profile, 0, "a", 8);
    sketch_rank(profile, 1, "a", 4);
    job = finish(profile);
    assert_string_equal(job->mpi_source, "none");
    assert_near(job->efficiency.load_balance, 0.75, EXACT);
    assert_true(isnan(job->efficiency.communication));
    assert_true(isnan(job->ranks.items[0].mpi_s));
    job_destroy(job);
}

static void mpi_that_was_not_intercepted_is_estimated(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    for (uint32_t i = 0; i < 2; i++) {
        struct rank *rank = sketch_rank(profile, i, "a", 11);

        sketch_sample(profile, rank, "main;PMPI_Init", 1);
        sketch_sample(profile, rank, "main;solve", i ? 4 : 10);
        sketch_sample(profile, rank, "main;PMPI_Barrier;spin", i ? 6 : 0);
    }
    job = finish(profile);
    assert_string_equal(job->mpi_source, "estimated");
    assert_true(warnings_has(&job->warnings, "mpi_estimated"));
    assert_near(job->ranks.items[1].mpi_s, 6, EXACT);
    assert_near(job->ranks.items[1].unclassified_s, 6, EXACT);
    assert_true(isnan(job->ranks.items[1].wait_s));
    assert_near(job->efficiency.parallel, 0.7, EXACT);
    job_destroy(job);
}

static void unseen_mpi_is_not_zero(void **state)
{
    struct profile *profile = sketch_create(1);
    struct job *job;

    (void)state;
    sketch_rank(profile, 0, "a", 3)->mpi.loaded = true;
    job = finish(profile);
    assert_true(warnings_has(&job->warnings, "mpi_not_measured"));
    assert_true(isnan(job->efficiency.parallel));
    job_destroy(job);
}

static void a_job_stuck_in_mpi_init_has_no_efficiency(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = sketch_rank(profile, 0, "a", 3);
    struct job *job;

    (void)state;
    sketch_window(rank, 3);
    sketch_cut(rank);
    rank->mpi.window_start_ns = UNMEASURED;
    rank->mpi.open_site = sketch_mpi(profile, rank, "main", "MPI_Init", 3)->id;
    job = finish(profile);
    assert_int_equal(job->warnings.list.count, 0);
    assert_string_equal(job->ranks.items[0].in_mpi, "MPI_Init");
    assert_true(isnan(job->efficiency.parallel));
    job_destroy(job);
}

static void a_whole_node_is_judged_by_cpu_time(void **state)
{
    struct profile *profile = sketch_create(2);
    struct rank *rank = sketch_rank(profile, 0, "a", 10);
    struct job *job;

    (void)state;
    profile->launch.mode = LAUNCH_NODE;
    rank->usage.cpu_ns = sketch_ns(4);
    sketch_sample(profile, rank, "main;solve", 1);
    sketch_sample(profile, rank, "main;libmpi.so!PMPI_Wait", 3);
    sketch_sample(profile, sketch_rank(profile, 1, "a", 10),
                  "mpirun!main;libopen-pal.so!poll", 10);
    job = finish(profile);
    assert_near(job->ranks.items[0].useful_s, 1, EXACT);
    assert_near(job->ranks.items[0].mpi_s, 3, EXACT);
    assert_true(isnan(job->ranks.items[0].off_cpu_s));
    assert_true(isnan(job->ranks.items[1].mpi_s));
    assert_true(isnan(job->efficiency.parallel));
    job_destroy(job);
}

static void time_without_stacks_is_not_called_useful(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    for (uint32_t i = 0; i < 2; i++) {
        struct rank *rank = sketch_rank(profile, i, "a", 10);

        sketch_sample(profile, rank, i ? "main;PMPI_Init" : "main", 2);
        sketch_sample(profile, rank, FUNCTION_UNSAMPLED, 8)->count = 0;
    }
    job = finish(profile);
    assert_true(warnings_has(&job->warnings, "mpi_not_measured"));
    assert_true(isnan(job->over_ranks.useful_s.max));
    assert_true(isnan(job->efficiency.parallel));
    job_destroy(job);
}

static void a_starved_rank_without_stacks_is_not_called_useful(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    for (uint32_t i = 0; i < 2; i++) {
        struct rank *rank = sketch_rank(profile, i, "a", 10);

        rank->sampling.threads.items[0].runqueue_ns = sketch_ns(7);
        sketch_sample(profile, rank, FUNCTION_UNSAMPLED, 3)->count = 0;
    }
    job = finish(profile);
    assert_true(warnings_has(&job->warnings, "mpi_not_measured"));
    assert_true(isnan(job->efficiency.parallel));
    job_destroy(job);
}

static void one_known_rank_does_not_tell_the_efficiency(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    add_rank(profile, 0, 10, 0, 0, 1);
    sketch_rank(profile, 1, "a", 10)->mpi.loaded = true;
    job = finish(profile);
    assert_near(job->ranks.items[0].useful_s, 10, EXACT);
    assert_true(isnan(job->efficiency.parallel));
    assert_contains(job->verdict, "unknown");
    job_destroy(job);
}

static void executables_are_judged_apart(void **state)
{
    struct profile *profile = sketch_create(4);
    struct job *job;

    (void)state;
    for (uint32_t i = 0; i < 4; i++) {
        struct rank *rank =
            add_rank(profile, i, i < 2 ? 9 : 1, i < 2 ? 1 : 9, 0, 0);

        rank->program[0] = i < 2 ? 'a' : 'b';
        sketch_sample(profile, rank, i < 2 ? "main;ocean" : "main;ice", 1);
    }
    job = finish(profile);
    assert_near(job->efficiency.load_balance, 1, EXACT);
    assert_near(job->efficiency.parallel, 0.5, EXACT);
    assert_near(sketch_function(job, "ice")->self.min, 1, EXACT);
    assert_near(sketch_function(job, "ice")->self.mean, 1, EXACT);
    job_destroy(job);
}

static void missing_ranks_are_in_no_mean(void **state)
{
    struct profile *profile = sketch_create(5);
    struct job *job;
    char text[32];

    (void)state;
    add_rank(profile, 1, 9, 1, 0, 0);
    add_rank(profile, 2, 9, 1, 0, 0);
    job = finish(profile);
    assert_string_equal(ranklist_format(&job->missing, text, sizeof(text)),
                        "0,3-4");
    assert_true(warnings_has(&job->warnings, "missing_ranks"));
    assert_int_equal(job->advised_memory_bytes, UNMEASURED);
    assert_near(job->efficiency.parallel, 0.9, EXACT);
    assert_near(sketch_function(job, "solve")->self.mean, 9, EXACT);
    job_destroy(job);
}

static void a_selection_is_judged_among_itself(void **state)
{
    struct profile *profile = sketch_create(3);
    struct ranklist ranks = {0};
    struct job *job;

    (void)state;
    add_rank(profile, 0, 10, 0, 0, 1);
    add_rank(profile, 1, 4, 2, 0, 2);
    add_rank(profile, 2, 4, 2, 0, 0);
    assert_int_equal(ranklist_add(&ranks, 1, 2), 0);
    job = sketch_job(profile, &(struct job_query){.ranks = &ranks});
    assert_int_equal(job->ranks.count, 2);
    assert_near(job->efficiency.load_balance, 1, EXACT);
    assert_near(job->ranks.items[0].wait_s, 6, EXACT);
    assert_near(sketch_function(job, "solve")->self.max, 4, EXACT);
    ranklist_clear(&ranks);
    job_destroy(job);
    sketch_destroy(profile);
}

static void snapshots_of_different_ages_are_no_imbalance(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    sketch_cut(add_rank(profile, 0, 9, 1, 0, 1));
    sketch_cut(add_rank(profile, 1, 4.5, 0.5, 0, 0));
    job = finish(profile);
    assert_string_equal(job->state, "interrupted");
    assert_near(job->efficiency.load_balance, 1, EXACT);
    assert_near(job->efficiency.parallel, 0.9, EXACT);
    job_destroy(job);
}

static void the_first_event_decides_the_state(void **state)
{
    static const struct {
        double told_s;
        const char *state;
    } cases[] = {{4, "interrupted"}, {5.001, "failed"}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile *profile = sketch_create(2);
        struct ending *end = &sketch_rank(profile, 0, "a", 5)->end;
        struct job *job;

        end->state = ENDING_SIGNALED;
        end->signal = SIGSEGV;
        end = &sketch_rank(profile, 1, "a", 6)->end;
        end->state = ENDING_SIGNALED;
        end->signal = end->told_signal = SIGTERM;
        end->told_ns = sketch_ns(SKETCH_START_S + cases[i].told_s);
        job = finish(profile);
        assert_string_equal(job->state, cases[i].state);
        job_destroy(job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spinning_counts_as_waiting),
        cmocka_unit_test(the_window_lasts_until_the_last_rank_finalizes),
        cmocka_unit_test(unjudged_time_is_never_transfer),
        cmocka_unit_test(without_mpi_run_times_tell_the_imbalance),
        cmocka_unit_test(mpi_that_was_not_intercepted_is_estimated),
        cmocka_unit_test(unseen_mpi_is_not_zero),
        cmocka_unit_test(time_without_stacks_is_not_called_useful),
        cmocka_unit_test(a_whole_node_is_judged_by_cpu_time),
        cmocka_unit_test(a_job_stuck_in_mpi_init_has_no_efficiency),
        cmocka_unit_test(a_starved_rank_without_stacks_is_not_called_useful),
        cmocka_unit_test(one_known_rank_does_not_tell_the_efficiency),
        cmocka_unit_test(executables_are_judged_apart),
        cmocka_unit_test(missing_ranks_are_in_no_mean),
        cmocka_unit_test(a_selection_is_judged_among_itself),
        cmocka_unit_test(snapshots_of_different_ages_are_no_imbalance),
        cmocka_unit_test(the_first_event_decides_the_state),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
