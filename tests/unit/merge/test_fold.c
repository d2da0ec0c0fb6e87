/* test_fold.c - storing a result, finding it, and telling whether it is over.
 */
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "merge/analysis/tally.h"
#include "merge/directory.h"
#include "merge/fold.h"
#include "tests/unit/merge/sketch.h"

static int set_up(void **state)
{
    *state = sketch_directory();
    return 0;
}

static int tear_down(void **state)
{
    sketch_remove(*state);
    return 0;
}

static const char *inside(const char *directory, const char *name,
                          char path[PATH_MAX])
{
    assert_int_equal(directory_join(directory, name, path, NULL), 0);
    return path;
}

static bool exists(const char *directory, const char *name)
{
    char path[PATH_MAX];

    return access(inside(directory, name, path), F_OK) == 0;
}

static void write_rank(const char *directory, const char *name, const char *id,
                       uint32_t number)
{
    struct profile *profile = sketch_create(2);

    assert_int_equal(text_set(&profile->launch.id, id), 0);
    sketch_sample(profile, sketch_rank(profile, number, name, 2), "main", 2);
    mkdir(directory, 0700);
    sketch_journal(profile, directory, name);
    sketch_destroy(profile);
}

/* Returns the number of ranks. */
static size_t fold_all(const char *const *directories, size_t count)
{
    struct job *job =
        fold(&(struct fold_request){.directories = directories, .count = count},
             NULL);
    size_t ranks;

    require(job && job->directory);
    ranks = job->ranks.count;
    job_destroy(job);
    return ranks;
}

static struct job *load(const char *directory)
{
    struct job *job = job_load(directory, &(struct job_query){0}, NULL);

    require(job);
    return job;
}

static void journals_stay_until_no_rank_is_missing(void **state)
{
    const char *directory = *state;
    struct job *job;

    write_rank(directory, "a", "1", 0);
    assert_int_equal(fold_all(&directory, 1), 1);
    assert_true(exists(directory, "a.journal"));
    write_rank(directory, "b", "1", 1);
    job = load(directory);
    assert_int_equal(job->ranks.count, 2);
    assert_false(warnings_has(&job->warnings, "missing_ranks"));
    job_destroy(job);
    assert_int_equal(fold_all(&directory, 1), 2);
    assert_false(exists(directory, "a.journal") ||
                 exists(directory, "b.journal"));
    assert_int_equal(fold_all(&directory, 1), 2);
}

static const char *racing_directory;

static void overtake(double done)
{
    const char *directory = racing_directory;

    if (!directory || done < 1)
        return;
    racing_directory = NULL;
    write_rank(directory, "b", "1", 1);
    assert_int_equal(fold_all(&directory, 1), 2);
}

static void a_slow_merger_does_not_replace_a_later_result(void **state)
{
    const char *directory = *state;
    struct job *job;

    racing_directory = directory;
    write_rank(directory, "a", "1", 0);
    job = fold(&(struct fold_request){.directories = &directory,
                                      .count = 1,
                                      .progress = overtake},
               NULL);
    require(job);
    assert_true(warnings_has(&job->warnings, WARNING_NOT_STORED));
    job_destroy(job);
    job = load(directory);
    assert_int_equal(job->ranks.count, 2);
    job_destroy(job);
}

static void only_pieces_of_one_launch_are_joined(void **state)
{
    char paths[3][PATH_MAX];
    const char *directories[] = {inside(*state, "one", paths[0]),
                                 inside(*state, "two", paths[1]),
                                 inside(*state, "other", paths[2])};

    write_rank(directories[0], "a", "1", 0);
    write_rank(directories[1], "b", "1", 1);
    write_rank(directories[2], "b", "2", 1);
    assert_int_equal(fold_all(&directories[1], 1), 1);
    assert_true(fold_is_same_launch(directories[0], directories[1]));
    assert_false(fold_is_same_launch(directories[0], directories[2]));
    assert_int_equal(fold_all(directories, 2), 2);
    assert_true(exists(directories[1], "b.journal"));
}

static void what_cannot_be_read_is_named_and_kept(void **state)
{
    const char *directory = *state;
    char path[PATH_MAX];
    struct job *job;
    FILE *junk = fopen(inside(directory, "junk.journal", path), "w");

    require(junk);
    fputs("not a journal", junk);
    fclose(junk);
    assert_int_equal(mkfifo(inside(directory, "pipe.journal", path), 0600), 0);
    write_rank(directory, "a", "1", 0);
    write_rank(directory, "b", "1", 1);
    assert_int_equal(fold_all(&directory, 1), 2);
    assert_true(exists(directory, "junk.journal"));
    job = load(directory);
    assert_int_equal(job->warnings.list.count, 2);
    assert_contains(job->warnings.list.items[0].text, "junk.journal");
    job_destroy(job);
}

static void a_folder_gives_its_newest_result(void **state)
{
    const struct timeval long_ago[2] = {{.tv_sec = 1}, {.tv_sec = 1}};
    char path[PATH_MAX];
    struct error err;
    struct job *job;

    assert_null(job_load(*state, &(struct job_query){0}, &err));
    assert_contains(err.text, "no result");
    write_rank(inside(*state, "hpcprof-app-2", path), "a", "2", 0);
    assert_int_equal(utimes(path, long_ago), 0);
    write_rank(inside(*state, "hpcprof-app-1", path), "a", "1", 0);
    job = load(*state);
    assert_string_equal(job->directory, path);
    job_destroy(job);
    assert_int_equal(utimes(path, long_ago), 0);
    assert_int_equal(mkdir(inside(*state, "hpcprof-app-3", path), 0700), 0);
    assert_null(job_load(*state, &(struct job_query){0}, &err));
    assert_contains(err.text, "hpcprof-app-3: no rank has left data");
}

static void a_job_runs_until_a_checkpoint_is_overdue(void **state)
{
    static const struct {
        double age_s;
        bool local;
        pid_t pid; /* 0 for this process */
        const char *state;
    } cases[] = {{5, false, 1, "running"},
                 {60, false, 1, "interrupted"},
                 {24, true, 0, "running"},
                 {5, true, INT_MAX, "interrupted"}};
    char host[256];

    assert_int_equal(gethostname(host, sizeof(host)), 0);
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile *profile = sketch_create(1);
        struct rank *rank =
            sketch_rank(profile, 0, cases[i].local ? host : "far", 400);
        const char *directory = *state;
        struct job *job;

        sketch_sample(profile, rank, "main", 400);
        sketch_cut(rank);
        rank->sequence = i;
        rank->pid = cases[i].pid ? cases[i].pid : getpid();
        rank->start_unix_ns =
            clock_read_ns(CLOCK_REALTIME) - sketch_ns(400 + cases[i].age_s);
        rank->next_snapshot_ns = rank->observed_ns + sketch_ns(25);
        sketch_journal(profile, directory, "a");
        sketch_destroy(profile);
        job = load(directory);
        assert_string_equal(job->state, cases[i].state);
        if (*job->state == 'r')
            assert_near(job->stacks.items[0].age_s, cases[i].age_s, 3);
        fold_all(&directory, 1);
        assert_int_equal(exists(directory, "a.journal"), *job->state == 'r');
        job_destroy(job);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(journals_stay_until_no_rank_is_missing),
        TEST(a_slow_merger_does_not_replace_a_later_result),
        TEST(only_pieces_of_one_launch_are_joined),
        TEST(what_cannot_be_read_is_named_and_kept),
        TEST(a_folder_gives_its_newest_result),
        TEST(a_job_runs_until_a_checkpoint_is_overdue),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
