/* sites.c - the table of places from which MPI is called. */
#include "plugins/mpi/recorder/sites.h"

#include <string.h>

#include "plugins/mpi/recorder/recorder.h"

struct site *site_buckets[SITE_BUCKETS];

static struct site sites[SECTION_SITES];
static uint32_t site_count = 1;

static const char names[CALL_COUNT][sizeof(((struct section_site *)0)->call)] =
    {
#define CALL(name) "MPI_" #name,
#include "calls.def"
#undef CALL
};

struct site *site_add(enum call_id call, const void *caller)
{
    static struct site *shared[CALL_COUNT];
    struct mpi_section *section = recorder.section;
    bool full = site_count >= SECTION_SITES - CALL_COUNT;
    struct site *site;

    if (full && shared[call])
        return shared[call];
    site = &sites[site_count];
    site->call = call;
    site->id = site_count;
    site->totals = &section->sites[site_count];
    memcpy(site->totals->call, names[call], sizeof(names[call]));
    if (full) {
        shared[call] = site;
        section->sites_overflowed = true;
    } else {
        /* A return address may belong to the next line, or function. */
        site->totals->module = recorder.probe->locate((const char *)caller - 1,
                                                      &site->totals->address);
        site->caller = caller;
        site->older = *site_bucket(caller);
        *site_bucket(caller) = site;
    }
    section->site_count = ++site_count;
    return site;
}
