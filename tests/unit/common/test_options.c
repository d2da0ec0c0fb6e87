/* test_options.c - command lines and variables. */
#include "common/options/options.h"
#include "tests/unit/unit.h"

/* The words point into storage that lasts until the next call. */
static int parse(struct options *options, const char *line, struct error *err)
{
    static char text[256];
    static char *argv[32];
    int argc = 0;

    snprintf(text, sizeof(text), "hpcprof %s", line);
    for (char *word = strtok(text, " "); word; word = strtok(NULL, " "))
        argv[argc++] = word;
    argv[argc] = NULL;
    return options_parse(options, argc, argv, err);
}

static void operands_are_found(void **state)
{
    static const struct {
        const char *line;
        const char *first;
        size_t count;
        enum command command;
        bool stat;
    } cases[] = {
        {"./app --stat -F x", "./app", 4, COMMAND_RECORD, false},
        {"--stat -- report", "report", 1, COMMAND_RECORD, true},
        {"-q report", "report", 1, COMMAND_RECORD, false},
        {"stat -e cycles ls", "ls", 1, COMMAND_RECORD, true},
        {"record -gF99 -- -x", "-x", 1, COMMAND_RECORD, false},
        {"report a --view mpi b", "a", 2, COMMAND_REPORT, false},
        {"report -i a", "a", 1, COMMAND_REPORT, false},
        {"diff a -- --b", "a", 2, COMMAND_DIFF, false},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct options options;

        require(parse(&options, cases[i].line, NULL) == 0);
        assert_int_equal(options.command, cases[i].command);
        assert_int_equal(options.stat, cases[i].stat);
        assert_int_equal(options.operands.list.count, cases[i].count);
        assert_string_equal(options.operands.list.items[0], cases[i].first);
        assert_null(options.operands.list.items[cases[i].count]);
        options_clear(&options);
    }
}

static void mistakes_name_their_cause(void **state)
{
    static const char *const cases[][2] = {
        {"--frequncy 5 app", "did you mean --frequency?"},
        {"--freq 5 app", "did you mean --frequency?"},
        {"-qZ app", "unknown option -Z"},
        {"--view mpi app", "unknown option --view"},
        {"-F", "--frequency needs its HZ"},
        {"-F nan app", "--frequency: 'nan' is not a number from 1 to"},
        {"--delay 1,5 app", "'1,5' is not a number"},
        {"--stat=1 app", "--stat takes no value"},
        {"--output= app", "--output: the value is empty"},
        {"report --view rank", "'rank' is not one of: summary ranks"},
        {"report --rank 3-1", "runs backwards"},
        {"top", "reserved"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct options options;
        struct error err;

        assert_int_equal(parse(&options, cases[i][0], &err), -1);
        assert_contains(err.text, cases[i][1]);
        options_clear(&options);
    }
}

static void a_flag_wins_over_its_variable(void **state)
{
    struct options options;
    struct error err;

    (void)state;
    setenv("HPCPROF_FREQUENCY", "250", 1);
    setenv("HPCPROF_OUTPUT", "there", 1);
    setenv("HPCPROF_QUIET", "Yes", 1);
    require(parse(&options, "-o here app", NULL) == 0);
    assert_string_equal(options.output, "here");
    assert_true(options.frequency_hz == 250 && options.quiet);
    options_clear(&options);

    require(parse(&options, "report", NULL) == 0);
    assert_null(options.output);
    options_clear(&options);

    setenv("HPCPROF_QUIET", "maybe", 1);
    assert_int_equal(parse(&options, "app", &err), -1);
    assert_contains(err.text, "HPCPROF_QUIET: 'maybe'");
    options_clear(&options);

    setenv("HPCPROF_DISABLE", "1", 1);
    assert_int_equal(parse(&options, "app", &err), 0);
    options_clear(&options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operands_are_found),
        cmocka_unit_test(mistakes_name_their_cause),
        cmocka_unit_test(a_flag_wins_over_its_variable),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
