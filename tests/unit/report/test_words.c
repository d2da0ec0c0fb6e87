/* test_words.c - cleaning text, shortening names and writing numbers. */
#include <math.h>

#include "common/base/array.h"
#include "merge/report/words/name.h"
#include "merge/report/words/quantity.h"
#include "merge/report/words/text.h"
#include "tests/unit/unit.h"

static struct pool pool;

static void unsafe_bytes_are_spelled_out(void **state)
{
    static const struct {
        const char *text;
        enum text_alphabet alphabet;
        const char *clean;
    } cases[] = {
        {"a\033[0m\n", TEXT_PRINTABLE, "a\\x1b[0m\\x0a"},
        {"a\n", TEXT_UTF8, "a\n"},
        {"\xc3\xa9", TEXT_PRINTABLE, "\xc3\xa9"},
        {"\xc3\xa9", TEXT_ASCII, "\\xc3\\xa9"},
        {"\xc2\x9b", TEXT_PRINTABLE, "\\xc2\\x9b"},
        {"\xc0\xaf", TEXT_UTF8, "\\xc0\\xaf"},
        {"\xed\xa0\x80", TEXT_UTF8, "\\xed\\xa0\\x80"},
        {"\xf4\x90\x80\x80", TEXT_UTF8, "\\xf4\\x90\\x80\\x80"},
        {"\xe2\x82", TEXT_UTF8, "\\xe2\\x82"},
        {NULL, TEXT_UTF8, ""},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(text_clean(&pool, cases[i].text, cases[i].alphabet),
                            cases[i].clean);
    assert_string_equal(text_quote(&pool, "it's"), "'it'\\''s'");
    assert_int_equal(text_width("\xe6\xbc\xa2"
                                "a"),
                     3);
}

static void names_lose_their_least_telling_part(void **state)
{
    static const struct {
        const char *name;
        size_t width;
        const char *shortened;
    } cases[] = {
        {"ns::Grid<double>::step", 22, "ns::Grid<double>::step"},
        {"ns::Grid<std::vector<double>>::step", 34,
         "ns::Grid<std::vector<...>>::step"},
        {"ns::Grid<std::vector<double>>::step", 20, "ns::Grid<...>::step"},
        {"ns::Grid<std::vector<double>>::step", 16, "Grid<...>::step"},
        {"Outer::Stream<unsigned long>::operator<<", 24,
         "Stream<...>::operator<<"},
        {"Loop<unsigned long>::operator()", 24, "Loop<...>::operator()"},
        {"(anonymous namespace)::solve", 20, "solve"},
        {"ns::HalfBinNewton::build", 17, "HalfBin...::build"},
        {"a_very_long_plain_name", 11, "a_ve...name"},
        {"open<bracket_never_closed", 11, "open...osed"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(name_shorten(&pool, cases[i].name, cases[i].width),
                            cases[i].shortened);
    assert_string_equal(
        name_fold_in_prose(
            &pool,
            "a < f<std::map<std::string, long>> (as it says in a long aside)"),
        "a < f<...> (as it says in a long aside)");
}

static void numbers_read_well(void **state)
{
    static const struct {
        double value;
        const char *unit;
        const char *text;
    } cases[] = {
        {2.849, "s", "2.85 s"},
        {0.0123, "s", "12.3 ms"},
        {0, "s", "0 s"},
        {7200, "s", "2.00 h"},
        {1.5e9, "ns", "1.50 s"},
        {999, "bytes", "999 B"},
        {999999, "bytes", "1.00 MB"},
        {1002003, "count", "1,002,003"},
        {0.38, "share", "38%"},
        {0.99999, "share", "99.9%"},
        {1, "share", "100%"},
        {1e-5, "share", "<0.1%"},
        {0, "share", "0%"},
        {1.234, NULL, "1.23"},
        {NAN, "s", "-"},
        {NAN, "bytes", "-"},
        {NAN, "share", "-"},
        {NAN, "count", "-"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(quantity_in(&pool, cases[i].value, cases[i].unit),
                            cases[i].text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsafe_bytes_are_spelled_out),
        cmocka_unit_test(names_lose_their_least_telling_part),
        cmocka_unit_test(numbers_read_well),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    return pool_clear(&pool) < 0 || failures;
}
