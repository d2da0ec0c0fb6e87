/* test_wording.c - numbers and names as findings spell them. */
#include <math.h>

#include "merge/analysis/findings/wording.h"
#include "tests/unit/unit.h"

static void picks_units_for_times(void **state)
{
    static const struct {
        double seconds;
        const char *text;
    } cases[] = {
        {0, "0 s"},       {42e-6, "42 us"}, {0.035, "35 ms"},
        {0.67, "0.67 s"}, {2.84, "2.8 s"},  {310, "310 s"},
        {1800, "30 min"}, {9000, "2.5 h"},  {NAN, "an unknown time"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(say_seconds(cases[i].seconds).text, cases[i].text);
}

static void groups_digits(void **state)
{
    (void)state;
    assert_string_equal(say_count(7).text, "7");
    assert_string_equal(say_count(999.6).text, "1,000");
    assert_string_equal(say_count(99005).text, "99,005");
    assert_string_equal(say_count(4.2e6).text, "4.2 million");
}

static void shortens_names(void **state)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"ocean::step", "ocean::step"},
        {"LAMMPS_NS::PairLJCut::compute", "PairLJCut::compute"},
        {"a::Grid<b::Cell<int>, 3>::sweep", "Grid::sweep"},
        {"(anonymous namespace)::solve", "solve"},
        {"a::Vec::operator<", "Vec::operator<"},
        {NULL, "an unnamed function"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(say_function(cases[i][0]).text, cases[i][1]);
}

static void counts_ranks_that_do_not_fit(void **state)
{
    struct ranklist ranks = {0};

    (void)state;
    for (uint32_t rank = 0; rank < 1000; rank += 4)
        require(ranklist_add(&ranks, rank, rank) == 0);
    assert_contains(say_ranks(&ranks).text, "250 ranks (0,4,8,");
    ranklist_clear(&ranks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(picks_units_for_times),
        cmocka_unit_test(groups_digits),
        cmocka_unit_test(shortens_names),
        cmocka_unit_test(counts_ranks_that_do_not_fit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
