/* closing.c - what a job ends with. */
#include <stdlib.h>

#include "merge/report/report.h"
#include "merge/report/terminal/terminal.h"

/* Standard error is unbuffered and shared with other ranks, so the page goes
 * out in one piece.
 */
static int print_at_once(const struct job *job, FILE *out,
                         void (*print)(struct screen *, const struct job *))
{
    struct screen screen;
    char *page = NULL;
    size_t size = 0;
    int status;

    screen_open(&screen, out);
    screen.page_follows = true;
    screen.out = open_memstream(&page, &size);
    if (!screen.out)
        return -1;
    print(&screen, job);
    status = screen_close(&screen);
    if (fclose(screen.out) || fwrite(page, 1, size, out) < size || fflush(out))
        status = -1;
    free(page);
    return status;
}

int report_closing(const struct job *job, FILE *out)
{
    return print_at_once(job, out, print_summary);
}

static void print_warning_lines(struct screen *screen, const struct job *job)
{
    ARRAY_EACH (warning, &job->warnings.list) {
        screen_put(screen, STYLE_WARNING, HPCPROF_COMMAND ": warning: ");
        screen_put(screen, STYLE_PLAIN, warning->text);
        screen_end_line(screen);
    }
}

int report_warnings(const struct job *job, FILE *out)
{
    return print_at_once(job, out, print_warning_lines);
}
