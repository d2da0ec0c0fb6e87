/* bad_merger.c - a preload that sends the merger the signal in BAD_MERGER. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void strike(void)
{
    const char *number = getenv("BAD_MERGER");

    if (number && strcmp(program_invocation_short_name, "hpcprof-merge") == 0)
        raise(atoi(number));
}
