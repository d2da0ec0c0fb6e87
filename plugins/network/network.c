/* network.c - the traffic on a node's interfaces and InfiniBand ports. */
#include <glob.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/file.h"
#include "common/plugin/hpcprof_plugin.h"

#define INTERFACES "/proc/net/dev"
#define ADAPTERS "/sys/class/infiniband/"

static const struct row {
    const char *counter;
    const char *unit;
    const char *file; /* among a port's counters */
    unsigned scale;   /* of that file: data is counted in words of four bytes */
    int column;       /* in INTERFACES */
} rows[] = {
    {"rx-bytes", "bytes", "port_rcv_data", 4, 0},
    {"rx-packets", "count", "port_rcv_packets", 1, 1},
    {"tx-bytes", "bytes", "port_xmit_data", 4, 8},
    {"tx-packets", "count", "port_xmit_packets", 1, 9},
};

#define COLUMNS 10

static FILE *open_interfaces(struct hpcprof_call *call)
{
    char path[PATH_MAX];
    FILE *file;

    snprintf(path, sizeof(path), "%s" INTERFACES, call->root);
    file = fopen(path, "re");
    if (!file)
        snprintf(call->why, sizeof(call->why), "cannot read " INTERFACES);
    return file;
}

static int network_probe(struct hpcprof_call *call)
{
    FILE *file = open_interfaces(call);

    return file ? fclose(file) : -1;
}

static void report(struct hpcprof_call *call, const char *device,
                   const struct row *row, uint64_t value)
{
    char name[128];

    snprintf(name, sizeof(name), "%s.%s", device, row->counter);
    call->total(call, name, row->unit, value);
}

static void read_interface(struct hpcprof_call *call, char *line)
{
    const char *device = strsep(&line, ":");
    uint64_t columns[COLUMNS];
    bool used = false;

    device += strspn(device, " ");
    if (!line || strcmp(device, "lo") == 0)
        return;
    for (int i = 0; i < COLUMNS; i++) {
        columns[i] = strtoull(line, &line, 10);
        used |= columns[i] > 0;
    }
    /* Most nodes have several interfaces that never carry anything. */
    for (size_t i = 0; used && i < COUNT_OF(rows); i++)
        report(call, device, &rows[i], columns[rows[i].column]);
}

/* 'path' is ADAPTERS/ADAPTER/ports/PORT. */
static void read_port(struct hpcprof_call *call, const char *path)
{
    const char *adapter = path + strlen(call->root) + strlen(ADAPTERS);
    char device[96];
    char text[32];

    snprintf(device, sizeof(device), "%.*s-port%s", (int)strcspn(adapter, "/"),
             adapter, strrchr(path, '/') + 1);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (file_read_text(text, sizeof(text), "%s/counters/%s", path,
                           rows[i].file) > 0 &&
            text[0] >= '0' && text[0] <= '9')
            report(call, device, &rows[i],
                   strtoull(text, NULL, 10) * rows[i].scale);
}

static int network_read(void *state, struct hpcprof_call *call)
{
    FILE *file = open_interfaces(call);
    char text[PATH_MAX];
    glob_t ports = {0};

    (void)state;
    if (!file)
        return -1;
    snprintf(text, sizeof(text), "%s" ADAPTERS "*/ports/*", call->root);
    if (glob(text, 0, NULL, &ports) == 0)
        for (size_t i = 0; i < ports.gl_pathc; i++)
            read_port(call, ports.gl_pathv[i]);
    globfree(&ports);
    while (fgets(text, sizeof(text), file))
        read_interface(call, text);
    fclose(file);
    return 0;
}

HPCPROF_PLUGIN_EXPORT const struct hpcprof_plugin hpcprof_plugin_network = {
    .abi = HPCPROF_PLUGIN_ABI,
    .scope = HPCPROF_SCOPE_NODE,
    .name = "network",
    .description = "bytes and packets on interfaces and InfiniBand ports",
    .probe = network_probe,
    .read = network_read,
};
