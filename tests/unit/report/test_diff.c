/* test_diff.c - comparing jobs, and gating on them. */
#include <math.h>

#include "merge/analysis/diff/gate.h"
#include "merge/report/compare/compare.h"
#include "tests/unit/report/made.h"
#include "tests/unit/unit.h"

/* Takes the jobs. */
static void expect_verdict(struct job *a, struct job *b, const char *part)
{
    struct pool pool = {0};
    struct diff diff;

    assert_int_equal(diff_compute(&diff, a, b), 0);
    assert_contains(compare_verdict(&pool, &diff), part);
    pool_clear(&pool);
    diff_clear(&diff);
    job_destroy(a);
    job_destroy(b);
}

static struct job *with_solve(double mean_s, double max_s)
{
    struct job *job = made_job(2, "");
    struct spread *self = &job->functions.items[MADE_SOLVE].self;

    *self = (struct spread){.mean = mean_s, .max = max_s, .sum = 2 * mean_s};
    return job;
}

static void noise_is_no_change(void **state)
{
    struct job *few = with_solve(3.4, 4.9);

    (void)state;
    expect_verdict(made_job(2, ""), with_solve(2.7, 4.3), "No change");
    few->trust.samples = 20;
    expect_verdict(made_job(2, ""), few, "No change");
    expect_verdict(made_job(2, ""), with_solve(3.4, 4.9),
                   "solve rose from 2.50 s to 3.40 s");
}

static void noise_does_not_hide_a_slowdown(void **state)
{
    struct job *slower = made_job(2, "");

    (void)state;
    slower->wall_s = 4.32;
    expect_verdict(made_job(2, ""), slower,
                   "No clear change: B takes 8.0% more time");
}

static void a_cure_shows_in_the_busiest_rank(void **state)
{
    struct job *cured = with_solve(2.5, 2.5);

    (void)state;
    cured->wall_s = 2.5;
    cured->efficiency.load_balance = 1;
    expect_verdict(
        made_job(2, ""), cured,
        "B takes 38% less time than A. Load balance rose from 63% to 100%. "
        "In the busiest rank, solve fell from 4.00 s to 2.50 s.");
}

static void what_grows_with_the_ranks_does_not_scale(void **state)
{
    (void)state;
    expect_verdict(made_job(2, ""), made_job(8, ""), "25% of perfect scaling");
    expect_verdict(made_job(2, ""), made_job(8, ""),
                   "MPI_Send in main does not scale");
    expect_verdict(made_job(8, ""), made_job(2, ""), "solve does not scale");
}

static void sums_cover_the_ranks_that_were_not_sampled(void **state)
{
    struct job *a = made_job(2, ""), *b = made_job(2, "");
    struct diff diff;

    (void)state;
    b->launch.size = 8;
    assert_int_equal(diff_compute(&diff, a, b), 0);
    require(diff.functions.list.count == 1);
    assert_int_equal(diff.functions.list.items[0].sum.b, 20);
    diff_clear(&diff);
    job_destroy(a);
    job_destroy(b);
}

static void sums_cover_only_the_program_that_has_the_function(void **state)
{
    struct job *a = made_job(2, ""), *b = made_job(8, "");
    struct diff diff;

    (void)state;
    b->functions.items[MADE_SOLVE].self =
        (struct spread){.mean = 4, .max = 4, .sum = 4};
    assert_int_equal(diff_compute(&diff, a, b), 0);
    require(diff.functions.list.count == 1);
    assert_int_equal(diff.functions.list.items[0].sum.b, 4);
    diff_clear(&diff);
    job_destroy(a);
    job_destroy(b);
}

static void a_crash_is_no_speed_up(void **state)
{
    struct job *crashed = made_job(2, "");

    (void)state;
    free(crashed->state);
    crashed->state = made_text("", "failed");
    crashed->wall_s = 1;
    expect_verdict(made_job(2, ""), crashed,
                   "B failed, so its figures may be of part of the work. B");
}

static void gates_hold_or_not(void **state)
{
    static const struct {
        const char *test;
        bool holds;
    } cases[] = {
        {"parallel<0.8", true},    {"parallel < 60%", false},
        {"parallel<=0.625", true}, {"parallel<0.625", false},
        {"wall>+5%", true},        {"wall>+25%", false},
        {"wall>20%", true},        {"wall_s>+0.5", true},
        {"wall>+1500ms", false},   {"wall<1min", true},
        {"wall<-5%", false},       {"findings>0", true},
        {"missing>+0%", false},
    };
    struct job *a = made_job(2, ""), *b = made_job(2, "");
    struct gate gate;

    (void)state;
    b->wall_s = 5;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(gate_parse(&gate, cases[i].test, true, NULL), 0);
        if (gate_holds(&gate, gate_figure(&gate, a, b)) != cases[i].holds)
            fail_msg("%s", cases[i].test);
    }
    assert_int_equal(gate_parse(&gate, "transfer<0.9", false, NULL), 0);
    assert_true(isnan(gate_figure(&gate, NULL, b)));
    job_destroy(a);
    job_destroy(b);
}

static void bad_gates_are_explained(void **state)
{
    static const char *const cases[][2] = {
        {"", "unknown measure"},        {"paralel<1", "did you mean parallel"},
        {"parallel", "in quotes"},      {"parallel=1", "in quotes"},
        {"parallel<", "a number"},      {"parallel<nan", "a number"},
        {"wall<0x10", "a number"},      {"wall<1e999", "a number"},
        {"parallel<80", "from 0 to 1"}, {"parallel<0,8", "no unit"},
        {"wall>3GB", "no unit"},        {"wall>1s or mpi>2", "its own"},
        {"wall>+5%", "diff"},
    };
    struct error err;
    struct gate gate;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(gate_parse(&gate, cases[i][0], false, &err), -1);
        assert_contains(err.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_is_no_change),
        cmocka_unit_test(noise_does_not_hide_a_slowdown),
        cmocka_unit_test(a_cure_shows_in_the_busiest_rank),
        cmocka_unit_test(what_grows_with_the_ranks_does_not_scale),
        cmocka_unit_test(sums_cover_the_ranks_that_were_not_sampled),
        cmocka_unit_test(sums_cover_only_the_program_that_has_the_function),
        cmocka_unit_test(a_crash_is_no_speed_up),
        cmocka_unit_test(gates_hold_or_not),
        cmocka_unit_test(bad_gates_are_explained),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
