/* burden.h - a loss that each rank bears by itself, and who bears most. */
#ifndef HPCPROF_FINDINGS_BURDEN_H
#define HPCPROF_FINDINGS_BURDEN_H

#include "merge/analysis/findings/inquiry.h"

struct burden {
    struct ranklist ranks;     /* those with a third of the worst's, or more */
    const struct facts *worst; /* NULL if no rank bears any */
    double sum;                /* over all ranks */
    double mean;               /* over 'ranks' */
};

/* The caller clears burden.ranks. */
struct burden burden_weigh(struct inquiry *inquiry,
                           double (*borne)(const struct facts *facts));

#endif
