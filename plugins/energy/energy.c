/* energy.c - the energy that a node's packages and memory take (powercap). */
#include <glob.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/file.h"
#include "common/plugin/hpcprof_plugin.h"

/* AMD's zones have this name too. "intel-rapl-mmio" repeats some of them. */
#define ZONES "/sys/class/powercap/intel-rapl:"

struct zone {
    char path[PATH_MAX];
    char name[96];
    uint64_t range_uj; /* the reading wraps here, within minutes on a big CPU */
    uint64_t last_uj;
    uint64_t total_uj;
};

struct energy {
    ARRAY(struct zone) zones;
};

static bool read_number(const char *zone, const char *file, uint64_t *value)
{
    char text[32];

    if (file_read_text(text, sizeof(text), "%s/%s", zone, file) <= 0)
        return false;
    *value = strtoull(text, NULL, 10);
    return true;
}

static void append_name(struct zone *zone, const char *path, size_t length)
{
    size_t used = strlen(zone->name);
    char name[32] = "zone";

    file_read_text(name, sizeof(name), "%.*s/name", (int)length, path);
    snprintf(zone->name + used, sizeof(zone->name) - used, "%s%.*s",
             used ? "." : "", (int)strcspn(name, "\n"), name);
}

/* Every package has a "dram", so a part is named after its package too. */
static bool describe(struct zone *zone, const char *path, size_t prefix_length)
{
    const char *part = strchr(path + prefix_length, ':');

    *zone = (struct zone){0};
    snprintf(zone->path, sizeof(zone->path), "%s", path);
    if (part)
        append_name(zone, path, part - path);
    append_name(zone, path, strlen(path));
    return read_number(path, "energy_uj", &zone->last_uj) &&
           read_number(path, "max_energy_range_uj", &zone->range_uj);
}

static void energy_destroy(void *state)
{
    struct energy *energy = state;

    ARRAY_CLEAR(&energy->zones);
    free(energy);
}

static void *energy_create(struct hpcprof_call *call)
{
    struct energy *energy = calloc(1, sizeof(*energy));
    char pattern[PATH_MAX];
    glob_t found = {0};

    snprintf(call->why, sizeof(call->why), "this node has no powercap zones");
    if (!energy)
        return NULL;
    snprintf(pattern, sizeof(pattern), "%s" ZONES "*", call->root);
    if (glob(pattern, 0, NULL, &found) == 0)
        snprintf(call->why, sizeof(call->why),
                 "energy_uj in /sys/class/powercap is for root alone; an "
                 "administrator can make it readable");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct zone *zone = ARRAY_PUSH(&energy->zones);

        if (zone && !describe(zone, found.gl_pathv[i], strlen(pattern) - 1))
            energy->zones.count--;
    }
    globfree(&found);
    if (energy->zones.count > 0)
        return energy;
    energy_destroy(energy);
    return NULL;
}

static int energy_probe(struct hpcprof_call *call)
{
    struct energy *energy = energy_create(call);

    if (!energy)
        return -1;
    energy_destroy(energy);
    return 0;
}

static int energy_read(void *state, struct hpcprof_call *call)
{
    struct energy *energy = state;

    ARRAY_EACH (zone, &energy->zones) {
        uint64_t now_uj;

        if (!read_number(zone->path, "energy_uj", &now_uj)) {
            snprintf(call->why, sizeof(call->why),
                     "zone %s can no longer be read", zone->name);
            return -1;
        }
        if (now_uj < zone->last_uj)
            zone->total_uj += zone->range_uj;
        zone->total_uj += now_uj - zone->last_uj;
        zone->last_uj = now_uj;
        call->total(call, zone->name, "uJ", zone->total_uj);
    }
    return 0;
}

HPCPROF_PLUGIN_EXPORT const struct hpcprof_plugin hpcprof_plugin_energy = {
    .abi = HPCPROF_PLUGIN_ABI,
    .scope = HPCPROF_SCOPE_NODE,
    .name = "energy",
    .description = "energy of the packages and memory, from powercap",
    .probe = energy_probe,
    .create = energy_create,
    .destroy = energy_destroy,
    .read = energy_read,
};
