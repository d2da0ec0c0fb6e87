/* test_census.c - which ending rank closes a result. */
#include "tests/unit/unit.h"

#include "agent/leader/census.h"
#include "agent/leader/timelimit.h"

#define ALL_STARTED_NS 10
#define HOLD_UNTIL_NS 20

/* A dot stands for a rank that has not been seen. */
static struct bytes roster_of(const char *text)
{
    struct bytes roster = {0};

    for (; *text; text++) {
        uint8_t *presence = ARRAY_PUSH(&roster.data);

        require(presence);
        *presence = *text == '.' ? PRESENCE_UNSEEN : (uint8_t)*text;
    }
    return roster;
}

static void duties(void **state)
{
    static const struct {
        const char *roster;
        uint32_t rank;
        bool may_carry;
        int64_t now_ns;
        enum duty duty;
    } cases[] = {
        {"eeee", 2, true, 0, DUTY_CLOSE},
        {"eeee", 1, false, 0, DUTY_CLOSE},
        {"eeer", 0, true, 0, DUTY_NONE},
        {"", 0, true, 0, DUTY_NONE},
        {"ee", 0, false, 0, DUTY_WAIT},
        {"ee", 0, false, 15, DUTY_CLOSE_PART},
        {"ee", 0, true, 15, DUTY_CARRY},
        {"..ee", 2, true, 15, DUTY_CARRY},
        {"..ee", 3, true, 15, DUTY_CLOSE_PART},
        {"er", 0, false, 15, DUTY_NONE},
        {"er", 0, true, 15, DUTY_WAIT},
        {"er", 0, true, 25, DUTY_NONE},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes roster = roster_of(cases[i].roster);
        struct census census = census_take(&roster, 4);
        struct identity identity = {
            .rank = cases[i].rank, .size = 4, .local_size = 2};
        struct goodbye goodbye = {.may_carry = cases[i].may_carry,
                                  .all_started_ns = ALL_STARTED_NS,
                                  .hold_until_ns = HOLD_UNTIL_NS};

        assert_int_equal(
            census_duty(&census, &identity, &goodbye, cases[i].now_ns),
            cases[i].duty);
        ARRAY_CLEAR(&roster.data);
    }
}

static void lists(void **state)
{
    struct bytes roster = roster_of(".ee.r.e.e");
    char text[16];

    (void)state;
    census_list(&roster, text, sizeof(text));
    assert_string_equal(text, "1-2,4,6,8");
    census_list(&roster, text, 8);
    assert_string_equal(text, "");
    ARRAY_CLEAR(&roster.data);
}

static void time_limits(void **state)
{
    static const struct {
        const char *answer;
        int64_t limit_s;
    } cases[] = {
        {"1800000000 1:00\n", 60},
        {"1800000000 2:03:04\n", 7384},
        {"1800000000 2-00:00:01\n", 172801},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(time_limit_parse(cases[i].answer),
                         (1800000000 + cases[i].limit_s) * NS_PER_S);
    assert_int_equal(time_limit_parse("1800000000 UNLIMITED\n"), UNMEASURED);
    assert_int_equal(time_limit_parse("N/A 1:00\n"), UNMEASURED);
    assert_int_equal(time_limit_parse(""), UNMEASURED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(duties),
        cmocka_unit_test(lists),
        cmocka_unit_test(time_limits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
