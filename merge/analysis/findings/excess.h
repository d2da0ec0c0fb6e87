/* excess.h - the functions in which some samples outweigh others. */
#ifndef HPCPROF_FINDINGS_EXCESS_H
#define HPCPROF_FINDINGS_EXCESS_H

#include "merge/analysis/findings/inquiry.h"

/* Reading a rank again is dear, so this many stand for any number. */
#define EXCESS_RANKS 8

/* One side is "ours", the other "theirs". */
struct balance {
    double ours_s;
    double theirs_s;
    double ours_variance; /* from sampling, in square seconds */
    double theirs_variance;
    double ours_asleep_s;
    double theirs_asleep_s;
};

struct weighed_path {
    uint32_t path; /* cut back to the user's code, if it has any */
    struct balance balance;
};

/* Zeroed is empty. */
struct weighing {
    ARRAY(struct weighed_path) entries;
    struct balance total;
    double io_excess_s;
};

/* What a sample of useful time counts for: ours if positive, theirs if
 * negative.
 */
typedef double weigh_fn(const struct rank *rank, const struct sample *sample,
                        const void *context);

void weighing_add_ranks(struct inquiry *inquiry, struct weighing *weighing,
                        const struct ranklist *ranks, weigh_fn *weigh,
                        const void *context);
void weighing_add(struct inquiry *inquiry, struct weighing *weighing,
                  const struct rank *rank, weigh_fn *weigh,
                  const void *context);
void weighing_scale_theirs(struct weighing *weighing, double factor);
void weighing_clear(struct weighing *weighing);

struct lead {
    uint32_t path; /* the function's call path with the most excess */
    struct balance balance;
};

struct excess {
    /* The function that explains the excess; path 0 if none of the user's
     * stands out from the noise.
     */
    struct lead cause;
    struct lead leads[2]; /* the functions with the most of it in themselves */
    size_t lead_count;
    struct balance total;
    double io_s;
};

static inline double balance_excess_s(const struct balance *balance)
{
    return balance->ours_s - balance->theirs_s;
}

/* Explain the weighing, and clear it. */
struct excess weighing_explain(struct inquiry *inquiry,
                               struct weighing *weighing);

/* The mean rank of 'ours' against the mean rank of 'theirs'. */
struct excess excess_between(struct inquiry *inquiry,
                             const struct ranklist *ours,
                             const struct ranklist *theirs);

/* The work of a few of 'ranks', against nothing. */
struct excess excess_of_all(struct inquiry *inquiry,
                            const struct ranklist *ranks);

/* Add at most EXCESS_RANKS ranks, spread evenly over 'all', to 'few'. */
void pick_few(struct inquiry *inquiry, const struct ranklist *all,
              struct ranklist *few);

/* Whether most of the excess was spent asleep. */
bool excess_is_sleep(const struct excess *excess);

/* Add a line of evidence for each lead: "solve  2.8 s against 0.67 s". */
void excess_show(struct inquiry *inquiry, struct job_finding *finding,
                 const struct excess *excess);

#endif
