/* test_properties.c - what holds for any job, tried on seeded random ones. */
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "merge/fold.h"
#include "tests/unit/merge/sketch.h"

#define SEEDS 12
#define LAST_SEQUENCE 3

static uint32_t roll(uint64_t *seed, uint32_t sides)
{
    return (uint32_t)(hash_mix(++*seed) % sides);
}

/* The same seed, rank and sequence always give the same snapshot. */
static void add_snapshot(struct profile *profile, uint64_t seed,
                         uint32_t number, uint32_t sequence)
{
    static const char *const stacks[] = {
        "main;solve@a.c:1",        "main;solve@a.c:2;libm.so.6!exp",
        "main;io;libc.so.6!write", "main;walk;walk;leaf",
        "[truncated];leaf",        "main;solve@a.c:3;leaf"};
    struct rank *rank =
        sketch_rank(profile, number, number % 3 ? "a" : "b", 4.0 * sequence);
    struct mpi_site *site;

    seed = hash_mix(seed << 32 | number) + sequence;
    rank->sequence = sequence;
    sketch_window(rank, 4.0 * sequence - 0.01 * roll(&seed, 50));
    for (uint32_t i = 1 + roll(&seed, 6); i > 0; i--)
        sketch_sample(profile, rank, stacks[roll(&seed, COUNT_OF(stacks))],
                      0.01 * roll(&seed, 90));
    site = sketch_mpi(profile, rank, roll(&seed, 2) ? "main;sum" : "main;swap",
                      roll(&seed, 2) ? "MPI_Recv" : "MPI_Allreduce",
                      1 + 0.01 * roll(&seed, 200));
    sketch_wait(rank, site, WAIT_N_TO_N, (int32_t)roll(&seed, 3),
                0.01 * roll(&seed, 100));
    sketch_counter(rank, "page-faults", roll(&seed, 1000));
    if (roll(&seed, 4) == 0)
        assert_int_equal(warnings_add(&rank->warnings, "odd", "it is odd"), 0);
    if (sequence < LAST_SEQUENCE)
        sketch_cut(rank);
}

static struct job *load(const char *directory, bool brief)
{
    struct error err;
    struct job *job =
        job_load(directory, &(struct job_query){.brief = brief}, &err);

    if (!job)
        print_error("%s\n", err.text);
    require(job);
    return job;
}

/* Every table, bit for bit. Destroys the job. */
static uint64_t fingerprint(struct job *job)
{
    struct bytes bytes = {0};
    uint64_t hash;

    require(job);
    free(job->directory);
    job->directory = NULL;
    assert_int_equal(codec_encode(&job_schema, job, &bytes), 0);
    hash = hash_bytes(bytes.data.items, bytes.data.count);
    ARRAY_CLEAR(&bytes.data);
    job_destroy(job);
    return hash;
}

static struct job *fold_directory(const char *directory)
{
    return fold(&(struct fold_request){.directories = &directory, .count = 1},
                NULL);
}

static uint64_t expected(uint64_t seed, uint32_t size, bool brief)
{
    struct profile *profile = sketch_create(size);
    uint64_t hash;

    for (uint32_t rank = 0; rank < size; rank++)
        add_snapshot(profile, seed, rank, LAST_SEQUENCE);
    hash =
        fingerprint(sketch_job(profile, &(struct job_query){.brief = brief}));
    sketch_destroy(profile);
    return hash;
}

/* Deal every snapshot, some twice, into random blocks of random journals. With
 * 'folding', those dealt so far are now and then folded into a result.
 */
static void scatter(const char *directory, uint64_t seed, uint32_t size,
                    bool folding)
{
    uint32_t count = size * LAST_SEQUENCE;
    uint32_t *deck = calloc(count, sizeof(*deck));
    uint64_t luck = seed * 1000003;

    require(deck);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = roll(&luck, i + 1);

        deck[i] = deck[other];
        deck[other] = i;
    }
    for (uint32_t dealt = 0; dealt < count;) {
        struct profile *profile = sketch_create(size);
        const char name[] = {(char)('a' + roll(&luck, 6)), '\0'};

        for (uint32_t i = 1 + roll(&luck, 9); i > 0 && dealt < count;
             i--, dealt++)
            add_snapshot(profile, seed, deck[dealt] % size,
                         1 + deck[dealt] / size);
        sketch_journal(profile, directory, name);
        if (roll(&luck, 4) == 0)
            sketch_journal(profile, directory, roll(&luck, 2) ? name : "again");
        sketch_destroy(profile);
        if (folding && roll(&luck, 1 + size / 8) == 0)
            job_destroy(fold_directory(directory));
    }
    free(deck);
}

static void order_grouping_and_repeats_change_nothing(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint32_t size = (uint32_t)(3 + seed * seed);
        uint64_t whole = expected(seed, size, false);
        char *directory = sketch_directory();

        scatter(directory, seed, size, seed % 2);
        assert_int_equal(fingerprint(load(directory, false)), whole);
        assert_int_equal(fingerprint(fold_directory(directory)), whole);
        assert_int_equal(fingerprint(load(directory, false)), whole);
        assert_int_equal(fingerprint(load(directory, true)),
                         expected(seed, size, true));
        sketch_remove(directory);
    }
}

/* So many, and so mixed, that the merger has to regroup them. */
static void a_large_job_in_any_order_merges_alike(void **state)
{
    const uint32_t size = 2200;
    uint64_t whole = expected(1, size, false);
    char *directory = sketch_directory();

    (void)state;
    scatter(directory, 1, size, true);
    assert_int_equal(fingerprint(fold_directory(directory)), whole);
    assert_int_equal(fingerprint(load(directory, false)), whole);
    sketch_remove(directory);
}

static off_t size_of(const char *path)
{
    struct stat status;

    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

static void a_cut_journal_yields_all_before_the_cut(void **state)
{
    char *directory = sketch_directory();
    char path[PATH_MAX];
    off_t ends[3];
    struct error err;

    (void)state;
    snprintf(path, sizeof(path), "%s/a.journal", directory);
    for (uint32_t rank = 0; rank < COUNT_OF(ends); rank++) {
        struct profile *profile = sketch_create(COUNT_OF(ends));

        add_snapshot(profile, 1, rank, LAST_SEQUENCE);
        sketch_journal(profile, directory, "a");
        sketch_destroy(profile);
        ends[rank] = size_of(path);
    }
    for (off_t cut = ends[2]; cut >= 0; cut--) {
        size_t whole = (cut >= ends[0]) + (cut >= ends[1]) + (cut >= ends[2]);
        struct job *job;

        assert_int_equal(truncate(path, cut), 0);
        job = job_load(directory, &(struct job_query){0}, &err);
        assert_int_equal(job ? job->ranks.count : 0, whole);
        if (job)
            assert_false(warnings_has(&job->warnings, "damaged_journal"));
        else
            assert_contains(err.text, "no rank has left data");
        job_destroy(job);
    }
    sketch_remove(directory);
}

static void flip(const char *path, off_t offset)
{
    FILE *file = fopen(path, "r+");
    int byte;

    require(file && fseek(file, offset, SEEK_SET) == 0);
    byte = fgetc(file);
    fseek(file, offset, SEEK_SET);
    fputc(byte ^ 1 << offset % 8, file);
    assert_int_equal(fclose(file), 0);
}

static void a_damaged_or_cut_result_is_never_misread(void **state)
{
    char *directory = sketch_directory();
    char path[PATH_MAX];
    struct error err;
    uint64_t whole;

    (void)state;
    snprintf(path, sizeof(path), "%s/" RESULT_PROFILE, directory);
    scatter(directory, 1, 3, false);
    whole = fingerprint(fold_directory(directory));
    for (off_t at = size_of(path) - 1; at >= 0; at--) {
        struct job *job;

        flip(path, at);
        job = job_load(directory, &(struct job_query){0}, &err);
        /* A few bits of a zstd frame mean nothing. */
        if (job)
            assert_int_equal(fingerprint(job), whole);
        else
            assert_contains(err.text, RESULT_PROFILE);
        flip(path, at);
    }
    for (off_t cut = size_of(path) - 1; cut > 0; cut--) {
        assert_int_equal(truncate(path, cut), 0);
        assert_null(job_load(directory, &(struct job_query){0}, &err));
        assert_contains(err.text, "cut short");
    }
    sketch_remove(directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_grouping_and_repeats_change_nothing),
        cmocka_unit_test(a_large_job_in_any_order_merges_alike),
        cmocka_unit_test(a_cut_journal_yields_all_before_the_cut),
        cmocka_unit_test(a_damaged_or_cut_result_is_never_misread),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
