/* test_tally.c - the arithmetic of multiplexed counts, and a live counter. */
#include <math.h>
#include <unistd.h>

#include "agent/counters/tally.h"
#include "tests/unit/unit.h"

static void shared_counters_are_scaled(void **state)
{
    static const struct {
        struct reading reading;
        enum counter_status status;
        double value;
        double coverage;
    } rows[] = {
        {{1000, 500, 500}, COUNTER_COUNTED, 1000, 1},
        {{0, 0, 0}, COUNTER_COUNTED, 0, 1},
        {{1000, 400, 100}, COUNTER_SCALED, 4000, 0.25},
        /* A day of 128 threads: the product of two would overflow. */
        {{UINT64_C(1) << 55, UINT64_C(1) << 53, UINT64_C(1) << 52},
         COUNTER_SCALED,
         0x1p56,
         0.5},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct counter counter = {0};

        reading_scale(rows[i].reading, &counter);
        assert_int_equal(counter.status, rows[i].status);
        assert_true(counter.value == rows[i].value);
        assert_true(counter.coverage == rows[i].coverage);
    }
}

static void one_never_scheduled_is_not_zero(void **state)
{
    struct counter counter = {0};

    (void)state;
    reading_scale((struct reading){.enabled_ns = 1000}, &counter);
    assert_int_equal(counter.status, COUNTER_NOT_COUNTED);
    assert_true(isnan(counter.value));
}

static void hardware_counts_a_loop(void **state)
{
    const struct event cycles = {.type = PERF_TYPE_HARDWARE,
                                 .config = {PERF_COUNT_HW_CPU_CYCLES}};
    const unsigned rounds = 10000000;
    struct tally tally = {.event = &cycles};
    struct counter counter = {0};

    (void)state;
    if (tally_add(&tally, getpid(), false, -1) < 0) {
        print_message("cycles: %s\n", tally.refusal.why);
        skip();
    }
    for (volatile unsigned i = 0; i < rounds; i++)
        continue;
    reading_scale(tally_read(&tally), &counter);
    tally_close(&tally);
    assert_true(counter.value > rounds / 2.0);
    assert_true(counter.value < rounds * 1000.0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_counters_are_scaled),
        cmocka_unit_test(one_never_scheduled_is_not_zero),
        cmocka_unit_test(hardware_counts_a_loop),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
