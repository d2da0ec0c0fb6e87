/* made_page.c - print the page of a made-up job: made_page RANKS [hostile]. */
#include <stdlib.h>

#include "merge/report/report.h"
#include "tests/unit/report/made.h"

int main(int argc, char **argv)
{
    struct job *job = made_job(argc > 1 ? strtoul(argv[1], NULL, 10) : 2,
                               argc > 2 ? HOSTILE : "");
    int status = report_html(job, stdout);

    job_destroy(job);
    return status < 0;
}
