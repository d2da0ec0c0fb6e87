/* test_fit.c - fitting the difference between two clocks. */
#include <math.h>
#include <stdbool.h>

#include "common/base/hash.h"
#include "merge/waits/fit.h"
#include "tests/unit/unit.h"

#define CLUES 3000

struct setting {
    double length_ns;
    double wander_ns;      /* of the true difference, from a straight line */
    double slack_below_ns; /* NAN for no lower bounds */
    bool has_likely;
    double tolerance_ns;
};

static double truth(const struct setting *setting, double time)
{
    return 7e6 + 50e-6 * time +
           setting->wander_ns * sin(3 * time / setting->length_ns);
}

static size_t make_clues(const struct setting *setting, struct clue *clues)
{
    size_t count = 0;

    for (int i = 0; i < CLUES; i++) {
        double time = setting->length_ns * i / CLUES;
        double noise = 1e3 + (double)(hash_mix(i) % 4000);
        struct clue clue = {.time = time, .kind = i % 3};

        if (clue.kind == CLUE_AT_LEAST)
            noise = -noise - setting->slack_below_ns;
        clue.value = truth(setting, time) + noise;
        if (!isnan(noise) && (clue.kind != CLUE_ABOUT || setting->has_likely))
            clues[count++] = clue;
    }
    return count;
}

static void the_fit_follows_the_true_difference(void **state)
{
    static const struct setting settings[] = {
        {10e9, 0, 0, false, 2e3},     /* messages both ways */
        {10e9, 0, 2e6, true, 3e3},    /* one rank always waits */
        {10e9, 0, NAN, true, 3e3},    /* messages one way */
        {7200e9, 1e6, 0, true, 10e3}, /* two hours, in which a clock wanders */
    };
    static struct clue clues[CLUES];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct pieces pieces = {0};

        require(fit_clues(clues, make_clues(&settings[i], clues), &pieces) ==
                0);
        require(pieces.list.count > 0);
        ARRAY_EACH (piece, &pieces.list) {
            double fitted =
                piece->offset + piece->drift * (piece->from - piece->middle);

            assert_true(fabs(fitted - truth(&settings[i], piece->from)) <
                        settings[i].tolerance_ns);
        }
        ARRAY_CLEAR(&pieces.list);
    }
}

static void one_bound_alone_tells_nothing(void **state)
{
    static struct clue clues[CLUES];
    struct setting setting = {10e9, 0, NAN, false, 0};
    struct pieces pieces = {0};

    (void)state;
    assert_int_equal(fit_clues(clues, make_clues(&setting, clues), &pieces), 0);
    assert_int_equal(pieces.list.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fit_follows_the_true_difference),
        cmocka_unit_test(one_bound_alone_tells_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
