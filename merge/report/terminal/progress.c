/* progress.c - a line that shows slow work going on, and then vanishes. */
#include <unistd.h>

#include "common/base/clock.h"
#include "merge/report/terminal/terminal.h"

#define PATIENCE_NS NS_PER_S
#define REFRESH_NS (100 * NS_PER_MS)

/* The loader's callback has no context to keep these in. */
static int64_t due_ns;
static int shown_width;

void progress_show(double done)
{
    int64_t now_ns = clock_now_ns();

    if (!due_ns)
        due_ns = now_ns + PATIENCE_NS;
    if (now_ns < due_ns || !isatty(STDERR_FILENO))
        return;
    due_ns = now_ns + REFRESH_NS;
    shown_width =
        fprintf(stderr, "\r" HPCPROF_COMMAND ": reading, %3.0f%%", 100 * done);
}

void progress_end(void)
{
    if (shown_width > 0)
        fprintf(stderr, "\r%*s\r", shown_width, "");
    shown_width = 0;
}
