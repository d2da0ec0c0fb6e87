/* made.h - made-up tables with known figures, and capturing what is printed. */
#ifndef HPCPROF_TESTS_REPORT_MADE_H
#define HPCPROF_TESTS_REPORT_MADE_H

#include <stdio.h>

#include "merge/analysis/job.h"

#define HOSTILE                                                                \
    "=cmd()</"                                                                 \
    "script><script>alert(\"x\")';\033[31m\n\r\t\xff\xc2\x9b\xe2\x80\xae"

enum {
    MADE_SOLVE,
    MADE_SEND,
    MADE_MAIN,
    MADE_FUNCTIONS
};

/* A job of 4 s. Its last rank spends all of them in "solve"; the others spend
 * 1 s there and 3 s in "MPI_Send", 1 s of it asleep. 'taint' starts each text.
 */
struct job *made_job(uint32_t ranks, const char *taint);

/* A copy of the text, after 'taint'. */
char *made_text(const char *taint, const char *text);

void made_finding(struct job *job, const char *taint);

/* What 'write' wrote, to be freed. It must succeed. */
char *captured(int (*write)(const struct job *job, FILE *out),
               const struct job *job);

#endif
