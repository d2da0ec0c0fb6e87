/* compare.h - showing what changed between two jobs. */
#ifndef HPCPROF_REPORT_COMPARE_H
#define HPCPROF_REPORT_COMPARE_H

#include <stdio.h>

#include "merge/analysis/diff/diff.h"
#include "merge/report/words/phrase.h"

/* These fail for lack of memory or on a failed write. */
int compare_as_text(const struct diff *diff, FILE *out);
int compare_as_json(const struct diff *diff, FILE *out);
int compare_as_csv(const struct diff *diff, FILE *out);

/* The whole comparison in a few sentences. Not cleaned. */
const char *compare_verdict(struct pool *pool, const struct diff *diff);

/* The unit of the functions' figures. */
static inline const char *compare_unit(const struct diff *diff)
{
    return phrase_sampled_unit(diff->a);
}

#endif
