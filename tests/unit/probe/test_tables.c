/* test_tables.c - the probe's tables when they fill up or are overwritten. */
#include <sys/mman.h>
#include <unistd.h>

#include "agent/probe/probe.h"
#include "agent/probe/tree.h"
#include "agent/sampling/sleeps.h"
#include "agent/source.h"
#include "common/base/clock.h"
#include "common/base/hash.h"
#include "tests/unit/unit.h"

struct probe probe;

void probe_notify(enum probe_notice notice)
{
    probe.tables->notices |= notice;
}

static int set_up(void **state)
{
    char *base = mmap(NULL, REGION_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    (void)state;
    probe.region = (struct region *)base;
    probe.tables = (struct probe_tables *)(base + REGION_PROBE_OFFSET);
    return base == MAP_FAILED;
}

static int tear_down(void **state)
{
    (void)state;
    return munmap(probe.region, REGION_BYTES);
}

/* Sixteen frames, of which the innermost 15 are like no other stack's. */
static uint32_t add_stack(uint64_t seed)
{
    struct place frames[16];

    for (unsigned i = 0; i < COUNT_OF(frames); i++)
        frames[i] = (struct place){.module = 1,
                                   .address = i == 15 ? 16 : seed * 16 + i};
    return tree_add_stack(frames, COUNT_OF(frames), true);
}

/* The number of real frames, negated under PLACE_TRUNCATED. */
static int shape_of(uint32_t node)
{
    int depth = 0;

    for (; node; node = probe.tables->nodes[node].parent, depth++)
        if (probe.tables->nodes[node].place == PLACE_TRUNCATED)
            return -depth;
    return depth;
}

static void test_full_tree_keeps_old_stacks_and_labels_new_ones(void **state)
{
    static const int shapes[] = {16, -4, -1, 0};
    uint32_t first = add_stack(1);
    size_t stage = 0;

    (void)state;
    for (uint64_t seed = 2; stage + 1 < COUNT_OF(shapes); seed++) {
        uint32_t node = add_stack(seed);

        assert_int_not_equal(node, 0);
        stage += shape_of(node) != shapes[stage];
        assert_int_equal(shape_of(node), shapes[stage]);
        assert_int_equal(probe.tables->notices, stage ? NOTICE_CROWDED : 0);
    }
    assert_true(probe.tables->node_count < PROBE_NODES);
    assert_int_equal(add_stack(1), first);
}

static void test_rows_do_not_grow_with_the_number_of_threads(void **state)
{
    int64_t cpu_ns = 0;
    int64_t owed_ns = 0;

    (void)state;
    for (int32_t tid = 2; tid < 100002; tid++) {
        struct probe_row *row = probe_row_claim(
            probe.tables, &(struct probe_holder){
                              .pid = 1, .tid = tid, .start_place = tid % 2});

        require(row);
        assert_int_equal(row->start_place, tid % 2);
        owed_ns =
            owed_ns > -row->sampled_cpu_ns ? owed_ns : -row->sampled_cpu_ns;
        assert_true(probe_row_release(row, tid, 2 * NS_PER_MS, NS_PER_MS));
    }
    for (uint32_t i = 0; i < probe_row_count(probe.tables); i++)
        cpu_ns += probe.tables->rows[i].past_cpu_ns;
    assert_in_range(probe_row_count(probe.tables), 2, 40);
    assert_int_equal(cpu_ns, 100000 * NS_PER_MS);
    assert_true(owed_ns > 10 * NS_PER_MS);
}

static void test_settling_moves_only_fresh_sleep(void **state)
{
    struct sleep_key key = {.path = 1, .tag = 7};
    struct sleeps sleeps = {0};
    struct sleep *fresh = NULL;
    struct sleep *late;

    (void)state;
    assert_true(sleeps_add(&sleeps, &key, 10, &fresh));
    sleeps_settle(&sleeps, &fresh, 0);
    assert_true(sleeps_add(&sleeps, &key, 20, &fresh));
    assert_true(sleeps_add(&sleeps, &key, 30, &fresh));
    sleeps_settle(&sleeps, &fresh, TAG_LATE);
    require(sleeps.all && (late = sleeps.all->hh.next));
    assert_int_equal(sleeps.all->weight_ns, 10);
    assert_int_equal(late->key.tag, 7 | TAG_LATE);
    assert_int_equal(late->weight_ns, 50);
    assert_int_equal(late->count, 2);
    sleeps_clear(&sleeps);
}

static void scribble(void *bytes, size_t size, uint64_t seed)
{
    for (uint64_t i = 0; i < size / 16; i++) {
        uint64_t hash = hash_mix(seed << 32 | i);

        ((uint8_t *)bytes)[hash % size] = hash >> 56;
    }
}

static void fill_and_scribble(uint64_t seed)
{
    struct probe_tables *tables = probe.tables;

    probe_notify(NOTICE_TIMER);
    for (int32_t i = 1; i < 9; i++)
        probe_row_release(
            probe_row_claim(tables, &(struct probe_holder){.tid = i}), i,
            NS_PER_S, NS_PER_S);
    for (uint64_t i = 0; i < 200; i++)
        tables
            ->cells[tree_add_cell(
                &(struct probe_cell){.node = add_stack(i), .row = i % 8})]
            .count = 1;
    scribble(tables->nodes, 256 * sizeof(*tables->nodes), seed);
    scribble(tables->cells, 200 * sizeof(*tables->cells), seed);
    scribble(tables->rows, 9 * sizeof(*tables->rows), seed);
    scribble(&tables->crash, sizeof(tables->crash), seed);
    /* A scribbled holder would be some stranger's thread. */
    for (uint32_t i = 0; i < 9; i++)
        tables->rows[i].holder = 0;
}

static void test_snapshot_of_overwritten_tables_is_valid(void **state)
{
    struct options options = {.frequency_hz = 100};

    for (uint64_t seed = 0; seed < 100; seed++) {
        struct target target = {.options = &options,
                                .pid = getpid(),
                                .sampled = true,
                                .preloaded = true,
                                .region = probe.region};
        struct warnings warnings = {0};
        struct calltree tree;
        struct rank rank;
        void *source;

        fill_and_scribble(seed);
        schema_init(&rank_schema, &rank);
        require(calltree_init(&tree) == 0);
        require((source = source_sampling.create(&target, &warnings)));
        assert_int_equal(source_sampling.snapshot(source, &rank, &tree), 0);
        assert_int_equal(calltree_validate(&tree, NULL), 0);
        assert_true(rank.sampling.samples.count > 0);
        ARRAY_EACH (sample, &rank.sampling.samples)
            assert_true(sample->path < tree.paths.count &&
                        sample->thread < rank.sampling.threads.count);
        source_sampling.destroy(source);
        schema_clear(&rank_schema, &rank);
        calltree_clear(&tree);
        warnings_clear(&warnings);
        require(tear_down(state) == 0 && set_up(state) == 0);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_full_tree_keeps_old_stacks_and_labels_new_ones),
        TEST(test_rows_do_not_grow_with_the_number_of_threads),
        TEST(test_settling_moves_only_fresh_sleep),
        TEST(test_snapshot_of_overwritten_tables_is_valid),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
