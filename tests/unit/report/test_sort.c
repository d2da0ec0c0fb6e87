/* test_sort.c - ordering tables, flat or nested. */
#include <math.h>

#include "merge/report/views/table.h"
#include "tests/unit/unit.h"

static void expect_order(const char *depths, const char *key, const char *order)
{
    static const struct column columns[] = {
        {"function", "function", .kind = KIND_NAME},
        {"time_s", "time", .kind = KIND_SECONDS},
        {"rank", "rank", .kind = KIND_INDEX},
    };
    static const char *const names[] = {"e", "b", "d", "a", "c"};
    static const double times_s[] = {1, NAN, 3, 1, 2};
    struct table table = {0};
    char found[COUNT_OF(names) + 1] = "";

    TABLE_COLUMNS(&table, columns);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct cell cells[] = {TEXT(names[i]), NUMBER(times_s[i]),
                                     NUMBER(9 - i)};

        table_add_row(&table, (struct row){.depth = depths[i] - '0'}, cells,
                      COUNT_OF(cells));
    }
    assert_int_equal(table_sort(&table, key, NULL), order ? 0 : -1);
    for (size_t i = 0; i < table.rows.count; i++)
        found[i] =
            table_find_cell(&table, &table.rows.items[i], "function")->text[0];
    assert_string_equal(found, order ? order : "ebdac");
    assert_int_equal(table_clear(&table), 0);
}

static void one_column_decides(void **state)
{
    (void)state;
    expect_order("00000", "name", "abcde");
    expect_order("00000", "rank", "cadbe");
    expect_order("00000", "time_s", "dceab");
    expect_order("00000", "TIME", "dceab");
    expect_order("00000", "colour", NULL);
}

static void a_tree_stays_a_tree(void **state)
{
    (void)state;
    expect_order("01210", "name", "ceabd");
    expect_order("01101", "name", "acebd");
    expect_order("01221", "time", "ecbda");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_column_decides),
        cmocka_unit_test(a_tree_stays_a_tree),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
