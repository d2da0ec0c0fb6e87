/* test_ranklist.c - reading and writing lists of ranks. */
#include "common/base/ranklist.h"
#include "tests/unit/unit.h"

static void lists_are_normalised(void **state)
{
    static const struct {
        const char *typed;
        const char *written;
        size_t count;
    } cases[] = {
        {"0", "0", 1},           {"0,4-7", "0,4-7", 5},
        {"7,3,5,4,6", "3-7", 5}, {"1-5,2-3,9, 0", "0-5,9", 7},
        {"2,4,6,1-9", "1-9", 9}, {"16777215", "16777215", 1},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ranklist list = {0};
        char text[64];

        assert_int_equal(ranklist_parse(&list, cases[i].typed, NULL), 0);
        assert_string_equal(ranklist_format(&list, text, sizeof(text)),
                            cases[i].written);
        assert_int_equal(ranklist_count(&list), cases[i].count);
        ranklist_clear(&list);
    }
}

static void bad_lists_are_refused(void **state)
{
    static const char *const cases[] = {
        "", ",", "1,", "-1", "1-", "a", "3-1", "1 2", "16777216", "4294967296"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ranklist list = {0};
        struct error err;

        assert_int_equal(ranklist_parse(&list, cases[i], &err), -1);
        assert_contains(err.text, cases[i]);
        ranklist_clear(&list);
    }
}

static void long_lists_are_cut_between_ranges(void **state)
{
    struct ranklist list = {0};
    char text[12];

    (void)state;
    assert_int_equal(ranklist_parse(&list, "0-7,64-71,128-135", NULL), 0);
    assert_string_equal(ranklist_format(&list, text, sizeof(text)), "0-7,...");
    assert_true(ranklist_has(&list, 71));
    assert_false(ranklist_overlaps(&list, 72, 127));
    ranklist_clear(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_are_normalised),
        cmocka_unit_test(bad_lists_are_refused),
        cmocka_unit_test(long_lists_are_cut_between_ranges),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
