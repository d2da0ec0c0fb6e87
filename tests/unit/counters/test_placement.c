/* test_placement.c - cores and NUMA domains on hwloc's synthetic machines. */
#include "agent/node/machine.h"
#include "common/base/array.h"
#include "tests/unit/unit.h"

/* Numbered as Linux does: all first threads, and then all second ones. */
#define TWO_SOCKETS "pack:2 numa:2 core:2 pu:2(indexes=2*8:1*2)"
#define WITH_HBM "pack:2 [numa] [numa] core:4 pu:1"

static struct machine *synthetic(const char *description)
{
    struct machine *machine;

#ifndef HAVE_HWLOC
    print_message("built without hwloc\n");
    skip();
#endif
    setenv("HWLOC_SYNTHETIC", description, 1);
    machine = machine_load();
    require(machine);
    return machine;
}

static void a_machine_is_described(void **state)
{
    struct machine *machine = synthetic(TWO_SOCKETS);
    struct topology topology = {0};

    (void)state;
    machine_describe(machine, &topology);
    assert_int_equal(topology.cpus, 16);
    assert_int_equal(topology.cores, 8);
    assert_int_equal(topology.numa_nodes, 4);
    assert_int_equal(topology.packages, 2);
    machine_destroy(machine);
}

static void cpus_lie_on_cores_and_domains(void **state)
{
    static const char *const rows[][4] = {
        {TWO_SOCKETS, "0", "0", "0"},
        {TWO_SOCKETS, "0,8", "0", "0"},
        {TWO_SOCKETS, "13", "5", "2"},
        {TWO_SOCKETS, "1-2", "1-2", "0-1"},
        {TWO_SOCKETS, "0-15", "0-7", "0-3"},
        {TWO_SOCKETS, "99", "none", "none"},
        {WITH_HBM, "4-7", "4-7", "2"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct machine *machine = synthetic(rows[i][0]);
        struct placement placement = {.cpus = strdup(rows[i][1])};

        assert_int_equal(machine_place(machine, &placement), 0);
        assert_string_equal(placement.cores ? placement.cores : "none",
                            rows[i][2]);
        assert_string_equal(
            placement.numa_nodes ? placement.numa_nodes : "none", rows[i][3]);
        schema_clear(&placement_schema, &placement);
        machine_destroy(machine);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_machine_is_described),
        cmocka_unit_test(cpus_lie_on_cores_and_domains),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
