/* closing.c - running the merger at a job's end, under a deadline. */
#include "common/shipping/closing.h"

#include <unistd.h>

#include "common/shipping/helper.h"
#include "common/shipping/say.h"

#define MERGER_BYTES (INT64_C(4) << 30)

/* The merger must fail by itself before the job is blamed for its memory. */
static size_t memory_cap_bytes(int64_t limit_bytes)
{
    int64_t share = limit_bytes / 5 * 4;

    return (size_t)(share > 0 && share < MERGER_BYTES ? share : MERGER_BYTES);
}

int closing_merge(const struct closing *closing)
{
    const char *argv[6] = {"hpcprof-merge", "--closing"};
    const char **next = argv + 2;
    struct helper merger = {.part = argv[0],
                            .argv = (char *const *)argv,
                            .fds = {-1, -1, STDERR_FILENO, -1, -1},
                            .any_cpu = true,
                            .memory_bytes =
                                memory_cap_bytes(closing->memory_limit_bytes)};
    struct error err;
    int status;

    if (closing->quiet)
        *next++ = "--quiet";
    if (closing->blocks && closing->blocks->data.count > 0)
        *next++ = "--stdin";
    *next = closing->directory;
    status =
        helper_run(&merger, closing->blocks, NULL, closing->deadline_ns, &err);
    if (status == 0)
        return 0;
    if (status > 0)
        error_set(&err, "%s failed", merger.part);
    say_no_summary(err.text, closing->directory);
    return -1;
}
