/* test_waits.c - waits, clocks and causes in simulated jobs. */
#include <math.h>

#include "common/base/hash.h"
#include "tests/unit/mpi/play.h"
#include "tests/unit/unit.h"

static struct script on_four_nodes(enum plot plot, int32_t culprit)
{
    return (struct script){.plot = plot,
                           .ranks = 8,
                           .ranks_per_node = 2,
                           .steps = 20000,
                           .kept = 512,
                           .culprit = culprit,
                           .offset_ns = 7e6,
                           .drift = 50e-6};
}

static void check_waits(const struct play *play, double points)
{
    for (uint32_t r = 0; r < play->script.ranks; r++) {
        const struct mpi_profile *mpi = &play->ranks[r].mpi;
        double miss = fabs((double)mpi->wait_ns - play->true_wait_ns[r]);
        int64_t listed_ns = 0;

        assert_true(miss < points / 100 * play->length_ns);
        assert_true(miss <= 2.0 * (double)mpi->wait_error_ns);
        assert_int_equal(mpi->unclassified_ns, 0);
        assert_int_equal(mpi->sample.records.count, 0);
        ARRAY_EACH (wait, &mpi->waits)
            listed_ns += wait->wait_ns;
        assert_true(fabs((double)(listed_ns - mpi->wait_ns)) <
                    1e-4 * play->length_ns);
    }
}

static void a_slow_rank_is_found_across_drifting_clocks(void **state)
{
    static const struct {
        enum plot plot;
        int32_t culprit;
        enum wait_kind kind;
    } cases[] = {
        {PLOT_ALLREDUCE, 5, WAIT_N_TO_N},
        {PLOT_BROADCAST, 0, WAIT_LATE_BROADCAST},
        {PLOT_PIPELINE, 0, WAIT_LATE_SENDER},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct play play =
            play_run(on_four_nodes(cases[i].plot, cases[i].culprit));

        play_solve(&play, NO_RANK, false);
        check_waits(&play, 0.5);
        assert_true(play_blame(&play, cases[i].culprit) > 0.9);
        assert_int_equal(play.ranks[7].mpi.waits.items[0].kind, cases[i].kind);
        play_clear(&play);
    }
}

static void the_clock_offset_is_reported(void **state)
{
    struct play play = play_run(on_four_nodes(PLOT_ALLREDUCE, 5));
    double ahead_ns =
        3 * (play.script.offset_ns + play.script.drift * play.length_ns);

    (void)state;
    play_solve(&play, NO_RANK, false);
    assert_true(play.ranks[7].mpi.clock_aligned);
    assert_true(fabs((double)play.ranks[7].mpi.clock_offset_ns + ahead_ns) <
                5e3);
    assert_int_equal(play.ranks[1].mpi.clock_offset_ns, 0);
    play_clear(&play);
}

static void a_rotating_rank_shares_the_blame(void **state)
{
    struct script script = on_four_nodes(PLOT_ALLREDUCE, PLAY_ROTATING);
    struct play play;

    (void)state;
    script.kept = 2048;
    play = play_run(script);
    play_solve(&play, NO_RANK, false);
    check_waits(&play, 0.5);
    for (int32_t r = 0; r < 8; r++)
        assert_true(fabs(play_blame(&play, r) - 0.125) < 0.03);
    play_clear(&play);
}

/* Its call is mostly spent waiting for rank 0, but not this time. */
static void a_rank_stopped_in_a_call_is_to_blame(void **state)
{
    struct play play = play_run((struct script){.plot = PLOT_ALLREDUCE,
                                                .ranks = 2,
                                                .ranks_per_node = 2,
                                                .steps = 2000,
                                                .kept = 512,
                                                .culprit = 0,
                                                .held_ns = 1e9});
    double share =
        play.true_wait_ns[0] / (play.true_wait_ns[0] + play.true_wait_ns[1]);

    (void)state;
    play_solve(&play, NO_RANK, false);
    assert_true(share > 0.15);
    assert_true(fabs(play_blame(&play, 1) - share) < 0.02);
    play_clear(&play);
}

static void the_least_sample_finds_the_culprit(void **state)
{
    struct play play = play_run((struct script){.plot = PLOT_PIPELINE,
                                                .ranks = 200,
                                                .ranks_per_node = 8,
                                                .steps = 2000,
                                                .kept = MPI_SAMPLE_LEAST / 2,
                                                .culprit = 0,
                                                .offset_ns = 1e6,
                                                .drift = 1e-6});

    (void)state;
    play_solve(&play, NO_RANK, false);
    check_waits(&play, 2);
    for (int32_t r = 1; r < 200; r++)
        assert_true(play_blame(&play, 0) > 10 * play_blame(&play, r));
    play_clear(&play);
}

static void an_absent_partner_leaves_time_unclassified(void **state)
{
    (void)state;
    for (enum plot plot = PLOT_ALLREDUCE; plot <= PLOT_PIPELINE; plot++) {
        struct play play = play_run(on_four_nodes(plot, 0));
        const struct mpi_profile *mpi = &play.ranks[1].mpi;

        play_solve(&play, 0, false);
        assert_int_equal(mpi->wait_ns, 0);
        assert_true((double)mpi->unclassified_ns > 0.99 * (double)mpi->mpi_ns);
        play_clear(&play);
    }
}

static void the_order_of_ranks_does_not_matter(void **state)
{
    struct play one = play_run(on_four_nodes(PLOT_PIPELINE, PLAY_ROTATING));
    struct play other = play_run(one.script);

    (void)state;
    play_solve(&one, NO_RANK, false);
    play_solve(&other, NO_RANK, true);
    for (int32_t r = 0; r < 8; r++) {
        assert_int_equal(one.ranks[r].mpi.wait_ns, other.ranks[r].mpi.wait_ns);
        assert_true(play_blame(&one, r) == play_blame(&other, r));
    }
    play_clear(&one);
    play_clear(&other);
}

static void damage(struct mpi_record *record, uint64_t dice)
{
    static const int64_t values[] = {0, 1,     -1,        3,
                                     9, 70000, INT64_MAX, INT64_MIN};
    const struct field *field =
        &mpi_record_schema.fields[dice % mpi_record_schema.count];
    bool wide = field->type == FIELD_I64 || field->type == FIELD_U64;

    memcpy(field_at(field, record), &values[(dice >> 8) % COUNT_OF(values)],
           wide ? 8 : 4);
}

static void damaged_records_give_figures_in_range(void **state)
{
    uint64_t dice = 1;

    (void)state;
    for (int round = 0; round < 60; round++) {
        struct script script = on_four_nodes(round % 3, PLAY_ROTATING);
        struct play play;

        script.steps = script.kept = 100;
        play = play_run(script);
        for (uint32_t r = 0; r < script.ranks; r++)
            ARRAY_EACH (record, &play.ranks[r].mpi.sample.records)
                if ((dice = hash_mix(dice + 1)) >> 61 == 0)
                    damage(record, dice);
        play_solve(&play, NO_RANK, false);
        for (uint32_t r = 0; r < script.ranks; r++) {
            const struct mpi_profile *mpi = &play.ranks[r].mpi;

            assert_in_range(mpi->wait_ns, 0, mpi->mpi_ns);
            assert_in_range(mpi->wait_error_ns, 0, mpi->mpi_ns);
            assert_in_range(mpi->wait_ns + mpi->unclassified_ns, 0,
                            mpi->mpi_ns + 1);
            ARRAY_EACH (wait, &mpi->waits)
                assert_in_range(wait->cause, 0, script.ranks - 1);
        }
        play_clear(&play);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_rank_is_found_across_drifting_clocks),
        cmocka_unit_test(the_clock_offset_is_reported),
        cmocka_unit_test(a_rotating_rank_shares_the_blame),
        cmocka_unit_test(a_rank_stopped_in_a_call_is_to_blame),
        cmocka_unit_test(the_least_sample_finds_the_culprit),
        cmocka_unit_test(an_absent_partner_leaves_time_unclassified),
        cmocka_unit_test(the_order_of_ranks_does_not_matter),
        cmocka_unit_test(damaged_records_give_figures_in_range),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
