/* test_events.c - perf's syntax for events, on a made-up Intel machine. */
#include "agent/events/names.h"
#include "agent/events/open.h"
#include "tests/unit/counters/files.h"
#include "tests/unit/unit.h"

static int setup(void **state)
{
    if (files_setup(state) < 0)
        return -1;
    pmu_directory = *state;
    files_write(*state, "cpu/type", "4\n");
    files_write(*state, "cpu/format/event", "config:0-7,32-35\n");
    files_write(*state, "cpu/format/umask", "config:8-15\n");
    files_write(*state, "cpu/format/inv", "config:23\n");
    files_write(*state, "cpu/format/ldlat", "config1:0-15\n");
    files_write(*state, "cpu/events/mem-loads", "event=0xcd,umask=1,ldlat=3\n");
    files_write(*state, "cpu/events/mem-loads.scale", "1\n");
    return 0;
}

static struct events parsed(const char *text)
{
    struct events events = {0};
    struct error err;

    if (events_parse(&events, text, &err) < 0)
        fail_msg("%s: %s", text, err.text);
    require(events.list.count > 0);
    return events;
}

static void names_have_perfs_encodings(void **state)
{
    static const struct {
        const char *text;
        const char *name;
        uint32_t type;
        unsigned modes;
        uint64_t config;
        uint64_t config1;
    } rows[] = {
        {"cycles", "cycles", PERF_TYPE_HARDWARE, 0, 0, 0},
        {"CPU-Cycles:U", "cpu-cycles:u", PERF_TYPE_HARDWARE, EVENT_USER, 0, 0},
        {"instructions:kh", "instructions:kh", PERF_TYPE_HARDWARE,
         EVENT_KERNEL | EVENT_HYPERVISOR, 1, 0},
        {"faults", "faults", PERF_TYPE_SOFTWARE, 0, 2, 0},
        {"L1-dcache-load-misses", "l1-dcache-load-misses", PERF_TYPE_HW_CACHE,
         0, 0x10000, 0},
        {"llc-stores", "llc-stores", PERF_TYPE_HW_CACHE, 0, 0x102, 0},
        {"r01C2:u", "r01c2:u", PERF_TYPE_RAW, EVENT_USER, 0x1c2, 0},
        {"cpu/event=0x13c,umask=2,inv/u", "cpu/event=0x13c,umask=2,inv/u", 4,
         EVENT_USER, 0x10080023c, 0},
        {"CPU/Mem-Loads,ldlat=30,name=Slow/", "slow", 4, 0, 0x1cd, 30},
        {"mem-loads:pp", "mem-loads:pp", 4, 0, 0x1cd, 3},
        {"cpu/config=0x1234/", "cpu/config=0x1234/", 4, 0, 0x1234, 0},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct events events = parsed(rows[i].text);
        const struct event *event = events.list.items;

        assert_int_equal(events.list.count, 1);
        assert_string_equal(event->name, rows[i].name);
        assert_int_equal(event->type, rows[i].type);
        assert_int_equal(event->config[0], rows[i].config);
        assert_int_equal(event->config[1], rows[i].config1);
        assert_int_equal(event->modes, rows[i].modes);
        assert_null(event->lack);
        events_clear(&events);
    }
}

static void groups_share_modifiers_and_repeats_fold(void **state)
{
    struct events events =
        parsed("cs,{cycles:pp,cpu/event=1,umask=2/}:u, faults/period=10/,CS");
    const struct event *list = events.list.items;

    (void)state;
    assert_int_equal(events.list.count, 4);
    assert_false(list[1].follows);
    assert_int_equal(list[1].precision, 2);
    assert_true(list[2].follows);
    assert_int_equal(list[2].modes, EVENT_USER);
    assert_false(list[3].follows);
    assert_int_equal(list[3].period, 10);
    events_clear(&events);
}

static void mistakes_are_explained(void **state)
{
    static const char *const rows[][2] = {
        {"cylces", "did you mean 'cycles'?"},
        {"page-fault:u", "did you mean 'page-faults'?"},
        {"zzzzzzzz", "list' shows"},
        {"cycles:x", "unknown modifier"},
        {"cycles:", "unknown modifier"},
        {"", "empty"},
        {"cycles,", "empty"},
        {"{}", "empty"},
        {"{cycles", "closing '}'"},
        {"{cycles}x", "unknown modifier"},
        {"{cycles,{cs}}", "modifier"},
        {"cycles}", "stray '}'"},
        {"cpu/event=1", "closing '/'"},
        {"cpu/umask=0x100/", "too large"},
        {"cpu/umask=-1/", "needs a number"},
        {"cpu/colour=1/", "no term 'colour'"},
        {"../cpu/event=1/", "unknown"},
        {"cycles\n", "not printable"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct events events = {0};
        struct error err = {0};

        assert_int_equal(events_parse(&events, rows[i][0], &err), -1);
        assert_contains(err.text, rows[i][1]);
        events_clear(&events);
    }
}

static void another_nodes_events_are_valid_but_lacking(void **state)
{
    static const char *const rows[] = {
        "armv8_pmuv3_0/event=0x11/",
#ifdef TEST_PFM
        "netburst::tc_deliver_mode:dd",
        "Replay_Event:NBOGUS",
#endif
    };

    (void)state;
#ifndef __x86_64__
    skip();
#endif
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct events events = parsed(rows[i]);
        struct refusal refusal;

        assert_false(event_try(events.list.items, &refusal));
        assert_int_equal(refusal.status, COUNTER_NOT_SUPPORTED);
        events_clear(&events);
    }
}

static void libpfm_encodes_a_processors_own_names(void **state)
{
    struct events events;
    struct error err;

    (void)state;
#if !defined(TEST_PFM) || !defined(__x86_64__)
    print_message("needs libpfm4 with x86's tables\n");
    skip();
#endif
    setenv("LIBPFM_FORCE_PMU", "skl", 1);
    events = parsed("MEM_LOAD_RETIRED:L1_MISS:u,mem_load_retired.l2_miss");
    assert_int_equal(events_parse(&events, "mem_load_retired:l3_mis", &err),
                     -1);
    assert_contains(err.text, "did you mean 'MEM_LOAD_RETIRED:L3_MISS'");
    unsetenv("LIBPFM_FORCE_PMU");
    assert_null(events.list.items[0].lack);
    assert_int_equal(events.list.items[0].config[0] & 0xffff, 0x08d1);
    assert_int_equal(events.list.items[0].modes, EVENT_USER);
    assert_int_equal(events.list.items[1].config[0] & 0xffff, 0x10d1);
    events_clear(&events);
}

static void a_kernel_event_in_user_mode_is_not_a_zero(void **state)
{
    struct events events = parsed("context-switches:u");
    struct refusal refusal;

    (void)state;
    assert_false(event_try(events.list.items, &refusal));
    assert_contains(refusal.why, "happens in the kernel");
    events_clear(&events);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_have_perfs_encodings),
        cmocka_unit_test(groups_share_modifiers_and_repeats_fold),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(another_nodes_events_are_valid_but_lacking),
        cmocka_unit_test(libpfm_encodes_a_processors_own_names),
        cmocka_unit_test(a_kernel_event_in_user_mode_is_not_a_zero),
    };

    return cmocka_run_group_tests(tests, setup, files_teardown);
}
