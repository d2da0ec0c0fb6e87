/* timelimit.c - when the batch job's time is up. */
#include "agent/leader/timelimit.h"

#include <stdlib.h>
#include <string.h>

#include "common/shipping/helper.h"
#include "common/shipping/wait.h"

#define SQUEUE_PATIENCE_NS (500 * NS_PER_MS)

static int64_t read_instant(const char *text)
{
    int64_t seconds = text ? strtoll(text, NULL, 10) : 0;

    return seconds > 1000000000 && seconds < INT64_MAX / NS_PER_S
               ? seconds * NS_PER_S
               : UNMEASURED;
}

int64_t time_limit_from_environment(void)
{
    return read_instant(getenv("SLURM_JOB_END_TIME"));
}

/* The end time will not do: a job that is being ended has its actual end. */
int64_t time_limit_parse(const char *text)
{
    int64_t start_ns = read_instant(text);
    const char *limit = strchr(text, ' ');
    int64_t seconds = 0;
    int64_t days = 0;
    char *end;

    /* The limit reads [DAYS-][HOURS:]MINUTES:SECONDS, or UNLIMITED. */
    for (; limit && *limit && strchr(" -:", *limit); limit = end) {
        int64_t part = (int64_t)(strtoul(limit + 1, &end, 10) % 100000);

        if (*end == '-')
            days = part % 1000;
        else if (seconds < INT32_MAX / 60)
            seconds = seconds * 60 + part;
    }
    seconds += days * 24 * 3600;
    return start_ns == UNMEASURED || seconds == 0
               ? UNMEASURED
               : start_ns + seconds * NS_PER_S;
}

int64_t time_limit_from_slurm(void)
{
    char *job = getenv("SLURM_JOB_ID");
    char *argv[] = {"env",
                    "SLURM_TIME_FORMAT=%s",
                    "squeue",
                    "--noheader",
                    "--states=all",
                    "--format=%S %l",
                    "--jobs",
                    job,
                    NULL};
    struct helper squeue = {
        .part = "/usr/bin/env", .argv = argv, .fds = HELPER_NO_FDS};
    int64_t limit_ns = UNMEASURED;
    struct bytes answer = {0};

    if (job &&
        helper_run(&squeue, NULL, &answer, clock_now_ns() + SQUEUE_PATIENCE_NS,
                   NULL) == 0 &&
        bytes_add(&answer, "", 1) == 0)
        limit_ns = time_limit_parse((const char *)answer.data.items);
    ARRAY_CLEAR(&answer.data);
    return limit_ns;
}
