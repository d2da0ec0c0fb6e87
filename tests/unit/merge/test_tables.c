/* test_tables.c - functions, threads, counters, stacks and the other tables. */
#include <math.h>
#include <signal.h>
#include <stdio.h>

#include "tests/unit/merge/sketch.h"

#define EXACT 1e-6

static const char *spell(const struct job *job, const struct stack *stack)
{
    static char text[512];
    size_t used = 0;

    text[0] = '\0';
    ARRAY_EACH (frame, &stack->frames)
        used += (size_t)snprintf(text + used, sizeof(text) - used, "%s%s",
                                 used ? ";" : "",
                                 job->functions.items[frame->function].name);
    return text;
}

static const char *listed(const struct ranklist *ranks)
{
    static char text[64];

    return ranklist_format(ranks, text, sizeof(text));
}

static void add_sleep(struct profile *profile, struct rank *rank,
                      uint32_t thread, const char *stack, double seconds)
{
    struct sample *sample = sketch_sample(profile, rank, stack, seconds);

    sample->thread = thread;
    sample->state = SAMPLE_OFF_CPU;
}

static void functions_are_spread_over_sampled_ranks(void **state)
{
    struct profile *profile = sketch_create(3);
    struct rank *rank = sketch_rank(profile, 0, "a", 6);
    const struct job_function *function;
    struct job *job;

    (void)state;
    sketch_sample(profile, rank, "main;walk;walk;walk@w.c:7", 3);
    sketch_sample(profile, rank, "main;walk@w.c:9", 1);
    sketch_sample(profile, rank, "[truncated];leaf", 2);
    sketch_sample(profile, sketch_rank(profile, 1, "a", 6),
                  "main;/other/app!leaf", 6);
    rank = sketch_rank(profile, 2, "a", 6);
    schema_clear(&sampling_schema, &rank->sampling);
    job = sketch_job(profile, NULL);
    assert_string_equal(job->functions.items[0].name, "leaf");
    assert_near(job->functions.items[0].self.mean, 4, EXACT);
    assert_int_equal(job->functions.items[0].self.max_rank, 1);
    function = sketch_function(job, "walk");
    assert_near(function->total.max, 4, EXACT);
    assert_near(function->total.min, 0, EXACT);
    assert_int_equal(function->lines.count, 2);
    assert_int_equal(function->lines.items[0].line, 7);
    assert_near(job->calls.items[0].total.sum, 12, EXACT);
    assert_int_equal(job->trust.samples, 1200);
    assert_int_equal(job->trust.complete_stacks, 1000);
    assert_int_equal(job->ranks.items[2].samples, UNMEASURED);
    assert_int_equal(job->rank_trees.count, 2);
    job_destroy(job);
    sketch_destroy(profile);
}

static void wrappers_and_innards_read_as_the_mpi_call(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = sketch_rank(profile, 0, "a", 4);
    struct job *job;

    (void)state;
    sketch_window(rank, 4);
    sketch_mpi(profile, rank, "main;swap@swap.c:3", "MPI_Send", 3);
    sketch_sample(profile, rank, "main;libc.so.6!memcpy", 0.75);
    sketch_sample(profile, rank, "main;pack;libc.so.6!memcpy", 0.25);
    job = sketch_job(profile, NULL);
    assert_string_equal(spell(job, &job->sites.items[0].context),
                        "main;swap;MPI_Send");
    assert_int_equal(job->sites.items[0].site.line, 3);
    assert_near(sketch_function(job, "MPI_Send")->self.sum, 3, EXACT);
    assert_true(sketch_function(job, "MPI_Send")->in_mpi);
    assert_true(isnan(sketch_function(job, "opal_progress")->self.sum));
    ARRAY_EACH (function, &job->functions)
        assert_null(strstr(function->module, "hpcprof"));
    assert_string_equal(
        job->functions.items[job->callers.items[1].function].name, "memcpy");
    assert_string_equal(job->functions.items[job->callers.items[1].caller].name,
                        "main");
    assert_near(job->callers.items[1].self, 0.75, EXACT);
    assert_near(job->callers.items[2].self, 0.25, EXACT);
    job_destroy(job);
    sketch_destroy(profile);
}

static void sleeping_helpers_and_shells_dilute_nothing(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = sketch_rank(profile, 0, "a", 10);
    uint32_t helper = sketch_thread(rank, "progress", 0);
    uint32_t reader = sketch_thread(rank, "reader", 0);
    uint32_t shell = sketch_thread(rank, "sh", 0);
    uint32_t pool = sketch_thread(rank, "pool", 0);
    uint32_t tee = sketch_thread(rank, "tee", 0);
    struct job *job;

    (void)state;
    rank->sampling.threads.items[tee].is_main = true;
    rank->sampling.threads.items[tee].pid = 998;
    add_sleep(profile, rank, pool,
              "libc.so.6!clone3;idle;libc.so.6!pthread_cond_wait", 10);
    add_sleep(profile, rank, tee, "tee!main;libc.so.6!read", 10);
    rank->sampling.threads.items[shell].is_main = true;
    rank->sampling.threads.items[shell].pid = 999;
    sketch_sample(profile, rank, "main;solve", 10);
    add_sleep(profile, rank, helper,
              "libc.so.6!clone3;libpmix.so!run;libc.so.6!epoll_wait", 10);
    add_sleep(profile, rank, reader, "libc.so.6!clone3;load;libc.so.6!read", 4);
    add_sleep(profile, rank, reader,
              "libc.so.6!clone3;load;libc.so.6!___pthread_mutex_lock", 6);
    add_sleep(profile, rank, shell, "dash!main;libc.so.6!wait4", 10);
    job = sketch_job(profile, NULL);
    assert_near(job->calls.items[0].total.sum, 20, EXACT);
    assert_near(sketch_function(job, "read")->self_off_cpu, 4, EXACT);
    assert_string_equal(job->threads.items[helper].role, "helper");
    assert_string_equal(job->threads.items[reader].role, "worker");
    assert_string_equal(job->threads.items[shell].role, "helper");
    assert_string_equal(job->mpi_source, "none");
    job_destroy(job);
    sketch_destroy(profile);
}

static void a_main_thread_does_not_count_its_workers_time_again(void **state)
{
    static const struct {
        const char *sleep;
        double main_s; /* on a CPU; it sleeps for the rest of 10 s */
        double worker_s;
        double counted_s; /* of that sleep */
        const char *role;
    } cases[] = {
        {"main;libc.so.6!pthread_join", 0, 10, 0, "helper"},
        {"main;libc.so.6!libc.so.6+0x8a", 0, 10, 0, "helper"},
        {"main;libc.so.6!pthread_cond_wait", 1, 9, 0, "main"},
        {"main;libc.so.6!pthread_cond_wait", 6, 4, 4, "main"},
        {"main;libc.so.6!pthread_cond_wait", 1, 1, 9, "main"},
        {"main;libc.so.6!pthread_mutex_lock", 0, 10, 10, "main"},
        {"main;libc.so.6!read", 0, 10, 10, "main"},
        {"main;libc.so.6!__GI___poll", 1, 10, 9, "main"},
        {"main;page_in", 1, 10, 9, "main"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile *profile = sketch_create(1);
        struct rank *rank = sketch_rank(profile, 0, "a", 10);
        uint32_t worker = sketch_thread(rank, "app", cases[i].worker_s);
        struct job *job;

        rank->sampling.threads.items[0].cpu_ns = sketch_ns(cases[i].main_s);
        sketch_sample(profile, rank, "main;prepare", cases[i].main_s);
        add_sleep(profile, rank, 0, cases[i].sleep, 10 - cases[i].main_s);
        sketch_sample(profile, rank, "solve", cases[i].worker_s)->thread =
            worker;
        job = sketch_job(profile, NULL);
        assert_near(job->calls.items[0].total.sum,
                    cases[i].main_s + cases[i].worker_s + cases[i].counted_s,
                    EXACT);
        assert_string_equal(job->threads.items[0].role, cases[i].role);
        job_destroy(job);
        sketch_destroy(profile);
    }
}

static void an_idle_pool_dilutes_no_light_work(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = sketch_rank(profile, 0, "a", 10);
    struct job *job;

    (void)state;
    rank->sampling.threads.items[0].cpu_ns = sketch_ns(1);
    sketch_sample(profile, rank, "main;parse", 1);
    add_sleep(profile, rank, 0, "main;libc.so.6!read", 9);
    for (int i = 0; i < 8; i++)
        add_sleep(profile, rank, sketch_thread(rank, "GC", 0),
                  "libjvm.so!run;libc.so.6!sem_wait", 10);
    job = sketch_job(profile, NULL);
    assert_near(job->calls.items[0].total.sum, 10, EXACT);
    job_destroy(job);
    sketch_destroy(profile);
}

/* As the parent of Python's multiprocessing, with a thread on each pipe. */
static void a_waiting_process_has_no_workers(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = sketch_rank(profile, 0, "a", 10);
    uint32_t reader = sketch_thread(rank, "results", 0);
    uint32_t child = sketch_thread(rank, "child", 10);
    struct job *job;

    (void)state;
    rank->sampling.threads.items[0].cpu_ns = 0;
    rank->sampling.threads.items[child].is_main = true;
    rank->sampling.threads.items[child].pid = 999;
    add_sleep(profile, rank, 0, "main;libc.so.6!sem_wait", 10);
    add_sleep(profile, rank, reader, "collect;libc.so.6!read", 10);
    sketch_sample(profile, rank, "main;solve", 10)->thread = child;
    job = sketch_job(profile, NULL);
    assert_near(job->calls.items[0].total.sum, 10, EXACT);
    job_destroy(job);
    sketch_destroy(profile);
}

static void barriers_are_idle_and_devices_are_labelled(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = sketch_rank(profile, 0, "a", 10);
    uint32_t worker = sketch_thread(rank, "app", 9);
    struct job *job;

    (void)state;
    sketch_sample(profile, rank, "main;libgomp.so.1!GOMP_parallel;body", 8);
    sketch_sample(profile, rank, "main;cudaDeviceSynchronize;libcuda.so!spin",
                  2);
    sketch_sample(profile, rank, "libgomp.so.1!start;body", 3)->thread = worker;
    sketch_sample(profile, rank, "libgomp.so.1!start;libgomp.so.1!spin", 6)
        ->thread = worker;
    add_sleep(profile, rank, worker, "libgomp.so.1!start;libc.so.6!syscall", 1);
    job = sketch_job(profile, NULL);
    assert_near(job->threads.items[worker].useful_s, 3, EXACT);
    assert_near(job->threads.items[worker].idle_s, 7, EXACT);
    assert_near(sketch_function(job, "[OpenMP idle]")->self.sum, 7, EXACT);
    assert_near(sketch_function(job, "[device sync]")->self.sum, 2, EXACT);
    assert_true(warnings_has(&job->warnings, "device_time"));
    job_destroy(job);
    sketch_destroy(profile);
}

static const struct job_counter *counter_named(const struct job *job,
                                               const char *name)
{
    ARRAY_EACH (counter, &job->counters)
        if (strcmp(counter->name, name) == 0)
            return counter;
    fail_msg("no counter is named %s", name);
    abort();
}

static void ratios_are_of_sums_and_skip_the_uncounted(void **state)
{
    struct profile *profile = sketch_create(2);
    struct job *job;

    (void)state;
    for (uint32_t i = 0; i < 2; i++) {
        struct rank *rank = sketch_rank(profile, i, "a", 1);

        sketch_counter(rank, "cycles:u", i ? 300 : 100);
        sketch_counter(rank, "instructions:u", i ? 300 : 200);
        sketch_counter(rank, "llc-loads", 50);
        sketch_counter(rank, "llc-load-misses", 5)->status =
            i ? COUNTER_NOT_COUNTED : COUNTER_SCALED;
    }
    job = sketch_job(profile, NULL);
    assert_near(counter_named(job, "instructions-per-cycle:u")->value.sum, 1.25,
                EXACT);
    assert_near(counter_named(job, "instructions-per-cycle:u")->value.max, 2,
                EXACT);
    assert_near(counter_named(job, "llc-load-miss-rate")->value.sum, 0.1,
                EXACT);
    assert_near(counter_named(job, "llc-load-misses")->value.min, 5, EXACT);
    assert_int_equal(counter_named(job, "llc-load-misses")->status,
                     COUNTER_NOT_COUNTED);
    job_destroy(job);
    sketch_destroy(profile);
}

static void an_event_replaces_time_or_explains_its_absence(void **state)
{
    struct profile *profile = sketch_create(1);
    struct rank *rank = sketch_rank(profile, 0, "a", 0.004);
    struct sample *sample = sketch_sample(profile, rank, "main;touch", 0);
    struct job *job;

    (void)state;
    sketch_counter(rank, "page-faults", 700)->sampled = true;
    sketch_counter(rank, "major-faults", 0)->sampled = true;
    *sample = (struct sample){
        .path = sample->path, .event = 1, .count = 7, .weight = 700};
    job = sketch_job(profile, &(struct job_query){.event = "Page-Faults"});
    assert_near(sketch_function(job, "touch")->self.sum, 700, EXACT);
    job_destroy(job);
    job = sketch_job(profile, &(struct job_query){.event = "major-faults"});
    assert_contains(job->trust.no_samples_why, "never happened");
    job_destroy(job);
    job = sketch_job(profile, NULL);
    assert_contains(job->trust.no_samples_why, "too short");
    job_destroy(job);
    sketch_destroy(profile);
}

static void ranks_in_the_same_place_share_a_stack(void **state)
{
    struct profile *profile = sketch_create(4);
    struct job *job;

    (void)state;
    for (uint32_t i = 0; i < 4; i++) {
        struct rank *rank = sketch_rank(profile, i, "a", 5);

        sketch_window(rank, 5);
        sketch_cut(rank);
        rank->mpi.open_site =
            sketch_mpi(profile, rank, "main;sync@s.c:4", "MPI_Barrier", 1)->id;
        /* Its last sample came just before the call. */
        if (i == 3)
            sketch_sample(profile, rank, "main;sync;pack", 1);
        if (i == 1) {
            rank->mpi.open_site = 0;
            rank->end.crash_signal = SIGSEGV;
            rank->end.crash_path =
                sketch_path(profile, "main;solve@s.c:9;libc.so.6!memcpy");
        }
    }
    job = sketch_job(profile, NULL);
    assert_int_equal(job->stacks.count, 2);
    assert_string_equal(listed(&job->stacks.items[0].ranks), "0,2-3");
    assert_string_equal(spell(job, &job->stacks.items[0].stack),
                        "main;sync;MPI_Barrier");
    assert_string_equal(job->ranks.items[3].in_mpi, "MPI_Barrier");
    assert_int_equal(job->ranks.items[1].last_stack, 2);
    assert_int_equal(job->stacks.items[1].place.line, 9);
    assert_string_equal(job->state, "failed");
    assert_int_equal(job->advised_memory_bytes, UNMEASURED);
    job_destroy(job);
    sketch_destroy(profile);
}

static void many_ranks_fold_into_groups_tracks_and_one_warning(void **state)
{
    struct profile *profile = sketch_create(600);
    struct job *job;

    (void)state;
    for (uint32_t i = 0; i < 600; i++) {
        double wall_s = i == 77 ? 10 : (i < 300 ? 3 : 6) + 0.0001 * i;
        struct rank *rank =
            sketch_rank(profile, i, i < 500 ? "a" : "b", wall_s);
        struct gauge *gauge = schema_push(&gauge_schema, &rank->timeline);

        require(gauge);
        gauge->at_ns = rank->observed_ns;
        gauge->cpu_ns = sketch_ns(wall_s / 2);
        assert_int_equal(warnings_add(&rank->warnings, "all", "no events"), 0);
        assert_int_equal(
            warnings_add(&rank->warnings, "odd", "pid %u", i < 100 ? 0 : i), 0);
        if (i == 599)
            assert_int_equal(warnings_add(&rank->warnings, "rare", "late"), 0);
    }
    job = sketch_job(profile, NULL);
    assert_int_equal(job->groups.count, 3);
    assert_string_equal(listed(&job->groups.items[0].ranks), "0-76,78-299");
    assert_string_equal(listed(&job->groups.items[1].ranks), "77");
    assert_int_equal(job->tracks.count, 200);
    assert_near(job->tracks.items[0].bins.items[10].cpu_share, 0.5, EXACT);
    assert_true(isnan(job->tracks.items[0].bins.items[90].cpu_share));
    assert_true(isnan(job->tracks.items[0].bins.items[10].mpi_share));
    assert_int_equal(job->warnings.list.count, 23);
    assert_string_equal(job->warnings.list.items[0].text, "no events");
    assert_string_equal(job->warnings.list.items[1].text, "pid 0 (ranks 0-99)");
    assert_string_equal(job->warnings.list.items[2].text, "late (rank 599)");
    assert_string_equal(job->warnings.list.items[21].text,
                        "pid 118 (rank 118)");
    assert_contains(job->warnings.list.items[22].text, "more (ranks 119-599)");
    assert_int_equal(job->nodes.items[0].peak_rss_bytes, INT64_C(50000) << 20);
    assert_int_equal(job->advised_memory_bytes, INT64_C(59) << 30);
    job_destroy(job);
    sketch_destroy(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_spread_over_sampled_ranks),
        cmocka_unit_test(wrappers_and_innards_read_as_the_mpi_call),
        cmocka_unit_test(sleeping_helpers_and_shells_dilute_nothing),
        cmocka_unit_test(a_main_thread_does_not_count_its_workers_time_again),
        cmocka_unit_test(an_idle_pool_dilutes_no_light_work),
        cmocka_unit_test(a_waiting_process_has_no_workers),
        cmocka_unit_test(barriers_are_idle_and_devices_are_labelled),
        cmocka_unit_test(ratios_are_of_sums_and_skip_the_uncounted),
        cmocka_unit_test(an_event_replaces_time_or_explains_its_absence),
        cmocka_unit_test(ranks_in_the_same_place_share_a_stack),
        cmocka_unit_test(many_ranks_fold_into_groups_tracks_and_one_warning),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
