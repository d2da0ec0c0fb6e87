/* test_endings.c - crashes, kills and hangs. */
#include <signal.h>

#include "tests/unit/findings/scene.h"

#define WORLD 1

/* Ranks that were last seen in main;step;solve, and never seen to end. */
static struct profile *cut_off(uint32_t size)
{
    struct profile *profile = sketch_create(size);

    for (uint32_t i = 0; i < size; i++)
        sketch_cut(scene_solver(profile, "a", 9.9, NO_RANK));
    return profile;
}

static void end(struct rank *rank, enum ending_state how, int detail,
                double at_s)
{
    rank->end.state = how;
    *(how == ENDING_EXITED ? &rank->end.exit_code : &rank->end.signal) = detail;
    rank->observed_ns = rank->start_ns + sketch_ns(at_s);
}

static void tell(struct rank *rank, int signal, double at_s)
{
    end(rank, ENDING_SIGNALED, signal, at_s);
    rank->end.told_signal = signal;
    rank->end.told_ns = rank->observed_ns;
}

static void crash(struct profile *profile, struct rank *rank, int signal,
                  const char *stack, double at_s)
{
    end(rank, ENDING_SIGNALED, signal, at_s);
    rank->end.crash_signal = signal;
    rank->end.crash_ns = rank->observed_ns;
    rank->end.crash_path = sketch_path(profile, stack);
}

/* A 'peer' of NO_RANK makes it a collective call on the world. */
static struct rank *enter(struct profile *profile, size_t index,
                          const char *call, int32_t peer, double age_s)
{
    struct rank *rank = &profile->ranks.items[index];
    struct mpi_site *site =
        sketch_mpi(profile, rank, "main;exchange@halo.c:9", call, 0.01);

    rank->mpi.open_site = site->id;
    rank->mpi.open_since_ns = rank->observed_ns - sketch_ns(age_s);
    rank->mpi.open_peer = peer;
    rank->mpi.open_collective = peer == NO_RANK ? WORLD : 0;
    return rank;
}

static void a_finished_job_has_no_end_reason(void **state)
{
    struct profile *profile = sketch_create(1);
    struct job *job;

    (void)state;
    scene_solver(profile, "a", 10, 0);
    job = scene_job(profile);
    assert_null(job->end_reason);
    assert_int_equal(job->findings.count, 0);
    job_destroy(job);
}

static void blames_the_first_failure_only(void **state)
{
    struct profile *profile = cut_off(4);
    struct rank *ranks = profile->ranks.items;
    const struct job_finding *found;
    struct job *job;

    (void)state;
    crash(profile, &ranks[0], SIGABRT, "main;other", 10.5);
    tell(&ranks[1], SIGTERM, 11);
    crash(profile, &ranks[2], SIGSEGV, "main;pack@p.c:12;libc.so.6!memcpy", 10);
    end(&ranks[3], ENDING_SIGNALED, SIGKILL, 9.99);
    job = scene_job(profile);
    found = expect_first(job, "crash", "2", "pack");
    assert_string_equal(job->end_reason, "rank 2 crashed with SIGSEGV");
    assert_string_equal(evidence_of(found, "Stack"),
                        "memcpy < pack (p.c:12) < main");
    assert_string_equal(evidence_of(found, "Then"), "rank 0 failed too");
    job_destroy(job);
}

static void joins_ranks_that_crash_alike(void **state)
{
    struct profile *profile = cut_off(3);
    struct job *job;

    (void)state;
    for (int i = 0; i < 3; i++)
        crash(profile, &profile->ranks.items[i], SIGFPE, "main;divide", 10 + i);
    job = scene_job(profile);
    expect_first(job, "crash", "0-2", "divide");
    job_destroy(job);
}

static void names_each_way_to_fail(void **state)
{
    static const struct {
        struct ending end;
        bool aborted;
        const char *reason;
    } cases[] = {
        {{.state = ENDING_EXITED}, false, "without calling MPI_Finalize"},
        {{.state = ENDING_UNSEEN}, true, "MPI_Abort with code 5"},
        {{.state = ENDING_SIGNALED, .signal = SIGKILL}, false, "by SIGKILL"},
        {{.state = ENDING_SIGNALED, .signal = SIGXFSZ}, false, "by SIGXFSZ"},
        {{.state = ENDING_SIGNALED, .signal = SIGKILL, .oom_killed = true},
         false,
         "OOM killer"},
        {{.state = ENDING_EXITED,
          .exit_code = 1,
          .crash_signal = SIGSEGV,
          .stack_overflow = true},
         false,
         "stack overflow"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile *profile = cut_off(2);
        struct rank *rank = &profile->ranks.items[1];
        struct job *job;

        tell(&profile->ranks.items[0], SIGTERM, 11);
        if (cases[i].aborted)
            enter(profile, 1, "MPI_Abort", 0, 0);
        rank->end = cases[i].end;
        rank->mpi.aborted = cases[i].aborted;
        rank->mpi.abort_code = 5;
        job = scene_job(profile);
        expect_first(job, "crash", "1",
                     cases[i].aborted ? "exchange" : "solve");
        assert_contains(job->end_reason, cases[i].reason);
        job_destroy(job);
    }
}

static void knows_the_time_limit_from_a_cancellation(void **state)
{
    (void)state;
    for (size_t reached = 0; reached < 2; reached++) {
        struct profile *profile = cut_off(2);
        struct job *job;

        ARRAY_EACH (rank, &profile->ranks)
            tell(rank, SIGTERM, 10);
        profile->launch.time_limit_unix_ns =
            profile->ranks.items[0].start_unix_ns +
            sketch_ns(reached ? 9 : 600);
        job = scene_job(profile);
        assert_contains(job->end_reason, reached ? "time limit" : "SIGTERM");
        assert_int_equal(job->findings.count, reached);
        job_destroy(job);
    }
}

static void says_what_is_known_of_ranks_that_vanish(void **state)
{
    struct profile *profile = cut_off(2);
    const struct job_finding *found;
    struct job *job;

    (void)state;
    ARRAY_EACH (rank, &profile->ranks)
        rank->end.memory_limit_bytes = 1 << 30;
    job = scene_job(profile);
    found = expect_first(job, "crash", "0-1", "solve");
    assert_contains(job->end_reason, "stopped reporting");
    assert_contains(evidence_of(found, "Memory"), "the limit is 1.1 GB");
    job_destroy(job);
}

static void finds_the_rank_that_never_came(void **state)
{
    struct profile *profile = cut_off(4);
    struct job *job;

    (void)state;
    enter(profile, 0, "MPI_Barrier", NO_RANK, 5);
    enter(profile, 1, "MPI_Barrier", NO_RANK, 5);
    enter(profile, 3, "MPI_Recv", 2, 5);
    job = scene_job(profile);
    assert_string_equal(expect_first(job, "hang", "2", "solve")->text,
                        "Ranks 0-1 wait in MPI_Barrier for rank 2, which never "
                        "reached that call.");
    job_destroy(job);
}

static void spares_ranks_outside_the_communicator(void **state)
{
    struct profile *profile = cut_off(3);
    struct job *job;

    (void)state;
    enter(profile, 0, "MPI_Barrier", NO_RANK, 5)->mpi.open_collective = 7;
    ARRAY_EACH (rank, &profile->ranks) {
        struct mpi_communicator *half = ARRAY_PUSH(&rank->mpi.communicators);

        require(half);
        half->id = rank->rank == 1 ? 8 : 7;
    }
    job = scene_job(profile);
    expect_first(job, "hang", "2", "solve");
    job_destroy(job);
}

static void finds_a_cycle_and_not_its_bystanders(void **state)
{
    struct profile *profile = cut_off(4);
    struct job *job;

    (void)state;
    enter(profile, 0, "MPI_Recv", 1, 5);
    enter(profile, 1, "MPI_Recv", 3, 5);
    enter(profile, 2, "MPI_Barrier", NO_RANK, 5);
    enter(profile, 3, "MPI_Recv", 1, 5);
    job = scene_job(profile);
    assert_contains(expect_first(job, "hang", "1,3", "exchange")->text,
                    "rank 1 waits for 3, which waits for 1");
    job_destroy(job);
}

static void finds_the_rank_in_another_collective(void **state)
{
    struct profile *profile = cut_off(3);
    struct job *job;

    (void)state;
    for (size_t i = 0; i < 3; i++)
        enter(profile, i, i ? "MPI_Barrier" : "MPI_Bcast", NO_RANK, 5);
    job = scene_job(profile);
    expect_first(job, "hang", "0", "exchange");
    job_destroy(job);
}

static void a_usual_wait_is_no_hang(void **state)
{
    struct profile *profile = cut_off(3);
    struct rank *rank = enter(profile, 0, "MPI_Recv", 2, 3);
    struct job *job;

    (void)state;
    rank->mpi.sites.items[1].calls = 3;
    rank->mpi.sites.items[1].time_ns = sketch_ns(6);
    enter(profile, 1, "MPI_Recv", 2, 0.5);
    job = scene_job(profile);
    assert_int_equal(count_findings(job, "hang"), 0);
    job_destroy(job);
}

static void tells_a_scripts_exit_from_its_childs_crash(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = sketch_rank(profile, 0, "a", 10);
    struct job *job;

    (void)state;
    sketch_thread(rank, "python3", 1);
    rank->sampling.threads.items[1].pid++;
    crash(profile, rank, SIGABRT, "python3.11!os_abort;libc.so.6!abort", 1);
    rank->end.signal = 0;
    end(rank, ENDING_EXITED, 3, 10);
    job = scene_job(profile);
    assert_string_equal(job->end_reason,
                        "rank 0 exited with status 3 after "
                        "one of its processes crashed with SIGABRT");
    assert_string_equal(
        evidence_of(expect_first(job, "crash", "0", NULL), "Stack"),
        "abort < os_abort");
    job_destroy(job);
}

static void a_killed_rank_comes_before_those_that_waited(void **state)
{
    struct profile *profile = cut_off(2);
    struct job *job;

    (void)state;
    end(enter(profile, 0, "MPI_Barrier", NO_RANK, 5), ENDING_SIGNALED, SIGKILL,
        10.1);
    end(&profile->ranks.items[1], ENDING_SIGNALED, SIGKILL, 10);
    job = scene_job(profile);
    expect_first(job, "crash", "1", "solve");
    job_destroy(job);
}

static void takes_the_earlier_of_a_crash_and_an_abort(void **state)
{
    (void)state;
    for (int aborted_first = 0; aborted_first < 2; aborted_first++) {
        struct profile *profile = cut_off(1);
        struct rank *rank = enter(profile, 0, "MPI_Abort", 0, 0.1);
        struct job *job;

        rank->mpi.aborted = true;
        crash(profile, rank, SIGABRT, "main;check", 10);
        rank->end.crash_ns -= sketch_ns(aborted_first ? 0 : 0.2);
        job = scene_job(profile);
        assert_contains(job->end_reason,
                        aborted_first ? "MPI_Abort" : "SIGABRT");
        job_destroy(job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finished_job_has_no_end_reason),
        cmocka_unit_test(blames_the_first_failure_only),
        cmocka_unit_test(joins_ranks_that_crash_alike),
        cmocka_unit_test(names_each_way_to_fail),
        cmocka_unit_test(knows_the_time_limit_from_a_cancellation),
        cmocka_unit_test(says_what_is_known_of_ranks_that_vanish),
        cmocka_unit_test(finds_the_rank_that_never_came),
        cmocka_unit_test(spares_ranks_outside_the_communicator),
        cmocka_unit_test(finds_a_cycle_and_not_its_bystanders),
        cmocka_unit_test(finds_the_rank_in_another_collective),
        cmocka_unit_test(a_usual_wait_is_no_hang),
        cmocka_unit_test(tells_a_scripts_exit_from_its_childs_crash),
        cmocka_unit_test(a_killed_rank_comes_before_those_that_waited),
        cmocka_unit_test(takes_the_earlier_of_a_crash_and_an_abort),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
