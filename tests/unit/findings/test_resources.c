/* test_resources.c - idle threads, file I/O and memory. */
#include "tests/unit/findings/scene.h"

#define GIB (INT64_C(1) << 30)
#define WORKER "libgomp.so.1!gomp_thread_start;"
#define PARALLEL "libgomp.so.1!GOMP_parallel;"
#define BARRIER "libgomp.so.1!gomp_team_barrier_wait_end"

/* A main thread that is in 'stack' for 6 s, in which the worker idles. */
static struct job *team(const char *stack, const char *call)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = scene_rank(profile, "a");
    uint32_t worker = sketch_thread(rank, "app", SCENE_S);

    if (call)
        sketch_mpi(profile, rank, stack, call, 6);
    else
        sketch_sample(profile, rank, stack, 6);
    sketch_sample(profile, rank, "main;libgomp.so.1!GOMP_parallel;loop", 4);
    sketch_sample(profile, rank, WORKER "loop", 4)->thread = worker;
    sketch_sample(profile, rank, WORKER BARRIER, 6)->thread = worker;
    return scene_job(profile);
}

static void finds_serial_code(void **state)
{
    struct job *job = team("main;assemble", NULL);
    const struct job_finding *found =
        expect_first(job, "threads", "0", "assemble");

    (void)state;
    assert_contains(found->text, "serial");
    assert_near(found->cost_s, 3, 0.01);
    job_destroy(job);
}

static void finds_an_uneven_loop(void **state)
{
    struct job *job = team("main;libgomp.so.1!GOMP_parallel;loop;heavy", NULL);

    (void)state;
    assert_contains(expect_first(job, "threads", "0", "heavy")->text,
                    "more to do");
    job_destroy(job);
}

static void finds_a_worker_that_never_idles(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = scene_rank(profile, "a");
    uint32_t worker = sketch_thread(rank, "app", SCENE_S);
    struct job *job;

    (void)state;
    sketch_sample(profile, rank, "main;" PARALLEL "loop", 4);
    sketch_sample(profile, rank, "main;" PARALLEL BARRIER, 6);
    sketch_sample(profile, rank, WORKER "loop", 4)->thread = worker;
    sketch_sample(profile, rank, WORKER "loop;heavy", 6)->thread = worker;
    job = scene_job(profile);
    assert_near(expect_first(job, "threads", "0", "heavy")->cost_s, 3, 0.01);
    job_destroy(job);
}

static void does_not_take_a_regions_caller_for_serial_code(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = scene_rank(profile, "a");
    uint32_t worker = sketch_thread(rank, "app", SCENE_S);
    struct job *job;

    (void)state;
    sketch_sample(profile, rank, "main;step;" PARALLEL "loop", 9);
    sketch_sample(profile, rank, "main;step;" PARALLEL BARRIER, 1);
    sketch_sample(profile, rank, WORKER "loop", 8.9)->thread = worker;
    sketch_sample(profile, rank, WORKER BARRIER, 1.1)->thread = worker;
    job = scene_job(profile);
    expect_first(job, "threads", "0", NULL);
    job_destroy(job);
}

static void leaves_idling_during_mpi_to_mpi(void **state)
{
    struct job *job = team("main", "MPI_Allreduce");

    (void)state;
    assert_int_equal(count_findings(job, "threads"), 0);
    job_destroy(job);
}

static void finds_file_io(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = scene_rank(profile, "a");
    struct job *job;

    (void)state;
    sketch_sample(profile, rank, "main;solve", 7);
    sketch_sample(profile, rank, "main;save;libc.so.6!write", 3)->state =
        SAMPLE_OFF_CPU;
    job = scene_job(profile);
    assert_near(expect_first(job, "io", "0", "save")->cost_s, 3, 0.01);
    job_destroy(job);
}

static void does_not_call_mpi_io_communication(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = scene_rank(profile, "a");
    struct job *job;

    (void)state;
    sketch_sample(profile, rank, "main;solve", 7);
    sketch_mpi(profile, rank, "main;save", "MPI_File_write_all", 3);
    job = scene_job(profile);
    expect_first(job, "io", "", "save");
    assert_int_equal(job->findings.count, 1);
    job_destroy(job);
}

static void finds_swapping_but_not_cold_pages(void **state)
{
    (void)state;
    for (size_t faulting = 0; faulting < 2; faulting++) {
        struct profile *profile = sketch_create(1);
        struct rank *rank = scene_rank(profile, "a");
        struct job *job;

        sketch_sample(profile, rank, "main;solve", 6);
        sketch_sample(profile, rank, "main;solve", 4)->state = SAMPLE_OFF_CPU;
        rank->usage.peak_swap_bytes = GIB;
        rank->usage.major_faults = faulting ? 50000 : 20;
        job = scene_job(profile);
        assert_int_equal(job->findings.count, faulting);
        if (faulting)
            assert_near(expect_first(job, "memory", "0", NULL)->cost_s, 4,
                        0.01);
        job_destroy(job);
    }
}

static void finds_memory_near_the_limit(void **state)
{
    static const struct {
        int64_t limit_gib;
        const char *ranks;
    } cases[] = {{4, "1"}, {5, "0-1"}, {8, NULL}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile *profile = sketch_create(2);
        struct job *job;

        for (int j = 0; j < 2; j++) {
            struct rank *rank = scene_solver(profile, "a", 10, 0);

            rank->usage.peak_rss_bytes = j ? 39 * GIB / 10 : GIB;
            rank->end.memory_limit_bytes = cases[i].limit_gib * GIB;
        }
        job = scene_job(profile);
        assert_int_equal(job->findings.count, cases[i].ranks != NULL);
        if (cases[i].ranks)
            expect_first(job, "memory", cases[i].ranks, NULL);
        job_destroy(job);
    }
}

static void tells_a_leak_from_one_allocation(void **state)
{
    (void)state;
    for (size_t leaks = 0; leaks < 2; leaks++) {
        struct profile *profile = sketch_create(1);
        struct rank *rank = scene_solver(profile, "a", 10, 0);
        struct job *job;

        for (int i = 1; i <= 20; i++) {
            struct gauge *gauge = ARRAY_PUSH(&rank->timeline);

            require(gauge);
            gauge->at_ns = rank->start_ns + sketch_ns(i / 2.0);
            gauge->rss_bytes = GIB / 10 * (leaks ? i : i < 15 ? 1 : 20);
        }
        rank->usage.peak_rss_bytes = 2 * GIB;
        job = scene_job(profile);
        assert_int_equal(count_findings(job, "memory"), leaks);
        job_destroy(job);
    }
}

static void says_who_keeps_a_whole_node_busy(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    profile->launch.mode = LAUNCH_NODE;
    sketch_rank(profile, 0, "a", 10)->usage.cpu_ns = sketch_ns(2);
    scene_text(&sketch_rank(profile, 1, "a", 10)->label, "solver");
    profile->nodes.items[0].topology.cpus = 4;
    job = scene_job(profile);
    assert_string_equal(job->verdict, "These processes kept 1.2 of 4 CPUs "
                                      "busy; solver took 83% of that.");
    assert_int_equal(job->findings.count, 0);
    job_destroy(job);
}

static void waiting_for_input_is_not_io(void **state)
{
    (void)state;
    for (size_t yields = 0; yields < 2; yields++) {
        struct profile *profile = sketch_create(1);
        struct rank *rank = scene_rank(profile, "a");
        struct job *job;

        sketch_sample(profile, rank, "main;libc.so.6!read", 10)->state =
            SAMPLE_OFF_CPU;
        sketch_counter(rank, "io.read-bytes", yields ? 1e9 : 5000);
        job = scene_job(profile);
        assert_int_equal(count_findings(job, "io"), yields);
        job_destroy(job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_serial_code),
        cmocka_unit_test(finds_an_uneven_loop),
        cmocka_unit_test(finds_a_worker_that_never_idles),
        cmocka_unit_test(leaves_idling_during_mpi_to_mpi),
        cmocka_unit_test(does_not_take_a_regions_caller_for_serial_code),
        cmocka_unit_test(finds_file_io),
        cmocka_unit_test(says_who_keeps_a_whole_node_busy),
        cmocka_unit_test(does_not_call_mpi_io_communication),
        cmocka_unit_test(finds_swapping_but_not_cold_pages),
        cmocka_unit_test(finds_memory_near_the_limit),
        cmocka_unit_test(tells_a_leak_from_one_allocation),
        cmocka_unit_test(waiting_for_input_is_not_io),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
