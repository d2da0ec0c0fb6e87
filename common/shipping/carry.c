/* carry.c - having hpcprof-carrier take journals to rank 0 over PMIx. */
#include "common/shipping/carry.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/shipping/helper.h"
#include "common/shipping/wait.h"

/* For it to take leave of PMIx, without which some launchers fail the job. */
#define FAREWELL_NS (2500 * NS_PER_MS)
#define LEAST_SPAN_NS (500 * NS_PER_MS)

int carry_run(const struct cargo *cargo, const struct identity *identity)
{
    char rank[16];
    char size[16];
    char deadline[32];
    const char *argv[] = {
        "hpcprof-carrier", CARRY_FLAG,       rank, size, cargo->ranks,
        deadline,          cargo->directory, NULL};
    struct helper carrier = {.part = argv[0],
                             .argv = (char *const *)argv,
                             .fds = HELPER_NO_FDS,
                             .any_cpu = true};
    int64_t now_ns = clock_now_ns();
    int64_t span_ns = (cargo->deadline_ns - FAREWELL_NS - now_ns) / 2;
    struct bytes gathered = {0};
    int status;

    if (span_ns < LEAST_SPAN_NS)
        return -1;
    snprintf(rank, sizeof(rank), "%u", identity->rank);
    snprintf(size, sizeof(size), "%u", identity->size);
    snprintf(deadline, sizeof(deadline), "%" PRId64, now_ns + span_ns);
    status = helper_run(&carrier, cargo->blocks, &gathered,
                        now_ns + span_ns + FAREWELL_NS + span_ns / 2, NULL);
    if (status >= 0 &&
        bytes_add(cargo->blocks, gathered.data.items, gathered.data.count) < 0)
        status = -1;
    ARRAY_CLEAR(&gathered.data);
    return status == 0 ? 0 : -1;
}
