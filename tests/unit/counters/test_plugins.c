/* test_plugins.c - the shipped plugins, on made-up /proc and /sys trees. */
#include <stdio.h>

#include "common/plugin/hpcprof_plugin.h"
#include "tests/unit/counters/files.h"
#include "tests/unit/unit.h"

#define RAPL "sys/class/powercap/intel-rapl:"
#define PORT "sys/class/infiniband/mlx5_0/ports/1/counters/"

extern const struct hpcprof_plugin hpcprof_plugin_io;
extern const struct hpcprof_plugin hpcprof_plugin_network;
extern const struct hpcprof_plugin hpcprof_plugin_energy;

static char reported[2048];

static void note_total(struct hpcprof_call *call, const char *counter,
                       const char *unit, uint64_t value)
{
    size_t used = strlen(reported);

    (void)call;
    snprintf(reported + used, sizeof(reported) - used, "[%s %llu %s]", counter,
             (unsigned long long)value, unit);
}

static const char *totals(const struct hpcprof_plugin *plugin, void *state,
                          struct hpcprof_call *call)
{
    reported[0] = '\0';
    call->total = note_total;
    assert_int_equal(plugin->read(state, call), 0);
    return reported;
}

static void energy_survives_a_wrap(void **state)
{
    const struct hpcprof_plugin *plugin = &hpcprof_plugin_energy;
    struct hpcprof_call call = {.root = *state};
    void *energy;

    assert_int_equal(plugin->probe(&call), -1);
    assert_contains(call.why, "no powercap zones");
    files_write(*state, RAPL "1/name", "package-1\n");
    files_write(*state, RAPL "1/max_energy_range_uj", "1000\n");
    assert_int_equal(plugin->probe(&call), -1);
    assert_contains(call.why, "root alone");
    files_write(*state, RAPL "1/energy_uj", "900\n");
    files_write(*state, RAPL "1:0/name", "dram\n");
    files_write(*state, RAPL "1:0/max_energy_range_uj", "1000\n");
    files_write(*state, RAPL "1:0/energy_uj", "10\n");
    energy = plugin->create(&call);
    require(energy);
    files_write(*state, RAPL "1/energy_uj", "50\n");
    files_write(*state, RAPL "1:0/energy_uj", "35\n");
    assert_string_equal(totals(plugin, energy, &call),
                        "[package-1 150 uJ][package-1.dram 25 uJ]");
    plugin->destroy(energy);
}

static void network_reads_ports_and_used_interfaces(void **state)
{
    struct hpcprof_call call = {.root = *state};

    files_write(*state, "proc/net/dev",
                "Inter-| Receive | Transmit\n face |bytes packets\n"
                "    lo: 9 9 0 0 0 0 0 0 9 9 0 0 0 0 0 0\n"
                "  eno2: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n"
                "  eth0:5000000000 7 0 0 0 0 0 0 300 2 0 0 0 0 0 0\n");
    files_write(*state, PORT "port_xmit_data", "100\n");
    files_write(*state, PORT "port_rcv_packets", "N/A (no PMA)\n");
    assert_string_equal(
        totals(&hpcprof_plugin_network, NULL, &call),
        "[mlx5_0-port1.tx-bytes 400 bytes]"
        "[eth0.rx-bytes 5000000000 bytes][eth0.rx-packets 7 count]"
        "[eth0.tx-bytes 300 bytes][eth0.tx-packets 2 count]");
}

static void io_adds_children_and_never_falls(void **state)
{
    const struct hpcprof_plugin *plugin = &hpcprof_plugin_io;
    const pid_t pids[] = {10, 11};
    struct hpcprof_call call = {.root = *state, .pids = pids, .pid_count = 2};
    void *io = plugin->create(&call);

    require(io);
    files_write(*state, "proc/10/io",
                "rchar: 100\nwchar: 2\nsyscr: 3\nsyscw: 4\nread_bytes: 5\n"
                "write_bytes: 6\ncancelled_write_bytes: 7\n");
    files_write(*state, "proc/11/io", "rchar: 20\n");
    assert_contains(totals(plugin, io, &call), "[read-bytes 120 bytes]");
    assert_contains(reported, "[storage-write-bytes 6 bytes]");
    call.pid_count = 1;
    assert_contains(totals(plugin, io, &call), "[read-bytes 120 bytes]");
    plugin->destroy(io);
}

#define WITH_FILES(test)                                                       \
    cmocka_unit_test_setup_teardown(test, files_setup, files_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FILES(energy_survives_a_wrap),
        WITH_FILES(network_reads_ports_and_used_interfaces),
        WITH_FILES(io_adds_children_and_never_falls),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
