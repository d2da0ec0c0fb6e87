/* test_placement.c - ranks that are slow because of where they run. */
#include <math.h>

#include "tests/unit/findings/scene.h"

/* A rank that solves for 5 s, is without a core for 'lost_s' meanwhile, and
 * waits for rank 0 for the rest.
 */
static struct rank *starve(struct profile *profile, const char *cpus,
                           double lost_s)
{
    struct rank *rank = scene_solver(profile, "a", 5 + lost_s, 0);
    struct thread *thread = &rank->sampling.threads.items[0];

    rank->sampling.samples.items[1].weight = (uint64_t)sketch_ns(5);
    rank->usage.runqueue_ns = thread->runqueue_ns = sketch_ns(lost_s);
    rank->usage.cpu_ns = thread->cpu_ns = sketch_ns(SCENE_S - lost_s);
    scene_text(&rank->placement.cpus, cpus);
    return rank;
}

static void blames_other_processes_and_not_the_work(void **state)
{
    struct profile *profile = sketch_create(2);
    const struct job_finding *found;
    struct job *job;

    (void)state;
    starve(profile, "0", 5);
    starve(profile, "1", 0);
    job = scene_job(profile);
    found = expect_first(job, "placement", "0", NULL);
    assert_contains(found->text, "other processes");
    assert_near(found->cost_s, 10, 0.1);
    assert_int_equal(job->findings.count, 1);
    job_destroy(job);
}

static void finds_ranks_on_one_core(void **state)
{
    struct profile *profile = sketch_create(3);
    struct job *job;

    (void)state;
    starve(profile, "0", 5);
    starve(profile, "0", 5);
    starve(profile, "2", 0);
    job = scene_job(profile);
    assert_contains(expect_first(job, "placement", "0-1", NULL)->text,
                    "ranks share cores");
    assert_int_equal(job->findings.count, 1);
    job_destroy(job);
}

static void finds_threads_on_one_core(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = starve(profile, "3", 5);
    struct job *job;

    (void)state;
    sketch_thread(rank, "worker", 5);
    rank->usage.cpu_ns = rank->usage.runqueue_ns = sketch_ns(10);
    job = scene_job(profile);
    assert_string_equal(
        evidence_of(expect_first(job, "placement", "0", NULL), "Cause"),
        "rank 0 runs 2 busy threads on CPU 3 of a");
    job_destroy(job);
}

/* Six ranks on three nodes. Those on "c" take twice as long over everything. */
static struct profile *one_slow_node(void)
{
    static const char *const hosts[] = {"a", "a", "b", "b", "c", "c"};
    struct profile *profile = sketch_create(6);

    for (int i = 0; i < 6; i++) {
        double scale = i < 4 ? 1 : 2;
        struct rank *rank = scene_solver(profile, hosts[i], 5 * scale, 4);

        rank->sampling.samples.items[1].weight = (uint64_t)sketch_ns(3 * scale);
        sketch_sample(profile, rank, "main;step;mix", 2 * scale);
        rank->mpi.sites.items[0].sent_bytes = 1000;
    }
    return profile;
}

static void suspects_a_node_whose_ranks_are_like_the_others(void **state)
{
    struct job *job = scene_job(one_slow_node());

    (void)state;
    assert_contains(expect_first(job, "placement", "4-5", NULL)->text,
                    "Node c is probably slow");
    job_destroy(job);
}

static void spares_a_node_whose_ranks_hold_more(void **state)
{
    (void)state;
    for (int slow_clock = 0; slow_clock < 2; slow_clock++) {
        struct profile *profile = one_slow_node();
        struct job *job;

        ARRAY_EACH (rank, &profile->ranks) {
            rank->usage.peak_rss_bytes *= rank->rank < 4 ? 1 : 2;
            sketch_counter(rank, "cycles",
                           rank->rank >= 4 && slow_clock ? 15e9 : 30e9);
        }
        job = scene_job(profile);
        if (slow_clock)
            assert_contains(
                evidence_of(expect_first(job, "placement", "4-5", NULL),
                            "Cause"),
                "1.50 GHz");
        else
            expect_first(job, "imbalance", "4-5", "solve");
        job_destroy(job);
    }
}

static void judges_bindings_by_the_topology(void **state)
{
    static const struct {
        const char *cores[2];
        const char *domains[2];
        const char *ranks; /* NULL if all is well */
        const char *text;
    } cases[] = {
        {{"0", "4"}, {"0", "1"}, NULL, NULL},
        {{"0-3", "0-3"}, {"0", "0"}, NULL, NULL},
        {{"0", "3-4"}, {"0", "0-1"}, "1", "NUMA"},
        {{"0", "0"}, {"0", "0"}, "0-1", "share a core"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile *profile = sketch_create(2);
        struct job *job;

        for (int j = 0; j < 2; j++) {
            struct rank *rank = scene_solver(profile, "a", 10, 0);

            scene_text(&rank->placement.cores, cases[i].cores[j]);
            scene_text(&rank->placement.numa_nodes, cases[i].domains[j]);
        }
        profile->nodes.items[0].topology =
            (struct topology){.cpus = 16, .cores = 8, .numa_nodes = 2};
        job = scene_job(profile);
        assert_int_equal(job->findings.count, cases[i].ranks != NULL);
        if (cases[i].ranks) {
            const struct job_finding *found =
                expect_first(job, "placement", cases[i].ranks, NULL);

            assert_contains(found->text, cases[i].text);
            assert_true(isnan(found->cost_s));
        }
        job_destroy(job);
    }
}

static void does_not_add_up_threads_that_take_turns(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = starve(profile, "3", 5);
    struct job *job;

    (void)state;
    for (int i = 0; i < 4; i++)
        sketch_thread(rank, "cc1", 1);
    ARRAY_EACH (thread, &rank->sampling.threads)
        thread->wall_ns = sketch_ns(2);
    job = scene_job(profile);
    assert_contains(expect_first(job, "placement", "0", NULL)->text,
                    "other processes");
    job_destroy(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blames_other_processes_and_not_the_work),
        cmocka_unit_test(finds_ranks_on_one_core),
        cmocka_unit_test(finds_threads_on_one_core),
        cmocka_unit_test(suspects_a_node_whose_ranks_are_like_the_others),
        cmocka_unit_test(spares_a_node_whose_ranks_hold_more),
        cmocka_unit_test(judges_bindings_by_the_topology),
        cmocka_unit_test(does_not_add_up_threads_that_take_turns),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
