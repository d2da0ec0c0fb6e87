/* inquiry.h - what the detectors share, and how they file a finding.
 *
 * Running out of memory sets 'failed' and is reported once, at the end, so
 * every function here accepts the NULL that finding_open then returns.
 */
#ifndef HPCPROF_FINDINGS_INQUIRY_H
#define HPCPROF_FINDINGS_INQUIRY_H

#include <string.h>

#include "merge/analysis/findings/facts.h"
#include "merge/analysis/findings/findings.h"
#include "merge/analysis/findings/wording.h"

/* A smaller share of the job's time is no finding. */
#define LOSS_FLOOR 0.05

/* Nor is less than this per rank: starting a process varies as much. */
#define LOSS_FLOOR_S 0.03

#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

struct inquiry {
    struct job *job;
    const struct witness *witness;
    const struct calltree *tree;
    struct frames *frames;
    ARRAY(struct facts) ranks; /* in rank order, each with its row */
    double window_s;
    double budget_s;   /* the job's time: the window, times the ranks */
    bool mpi_unjudged; /* the communication finding may be waiting instead */
    double turns_s;    /* the part of the imbalance that totals do not show */
    bool failed;
};

/* NULL if the rank is missing or not selected. */
const struct facts *inquiry_rank(const struct inquiry *inquiry, int64_t rank);

const char *inquiry_host(const struct inquiry *inquiry,
                         const struct facts *facts);

/* Whether a loss of these rank-seconds deserves a finding. */
bool inquiry_matters(const struct inquiry *inquiry, double cost_s);

/* Add a rank to a list. */
void inquiry_list(struct inquiry *inquiry, struct ranklist *list,
                  uint32_t rank);

/* Whether 'text', which may be NULL, is 'word'. */
static inline bool text_is(const char *text, const char *word)
{
    return text && strcmp(text, word) == 0;
}

/* Add to 'rest' those ranks of 'all' that are not in 'some'. */
void ranklist_subtract(struct inquiry *inquiry, const struct ranklist *all,
                       const struct ranklist *some, struct ranklist *rest);

bool ranklists_meet(const struct ranklist *a, const struct ranklist *b);

char *inquiry_copy(struct inquiry *inquiry, const char *text);

/* A path's own frames, innermost first, as many as fit in so many lines of
 * evidence: "solve (a.c:3) < main (a.c:9)".
 */
struct phrase say_stack(const struct inquiry *inquiry, uint32_t path,
                        size_t lines);

/* " in solve", or nothing if the path has no frame of the user's. */
struct phrase say_in_function(const struct inquiry *inquiry, uint32_t path);

/* The finding is valid until the next is opened. 'ranks' may be NULL. */
struct job_finding *finding_open(struct inquiry *inquiry, const char *kind,
                                 const struct ranklist *ranks, double cost_s);

/* Set the stack to 'path', and the function to its deepest own frame. */
void finding_locate(struct inquiry *inquiry, struct job_finding *finding,
                    uint32_t path);

/* Set the stack and the function to those of an MPI call site. */
void finding_locate_site(struct inquiry *inquiry, struct job_finding *finding,
                         const struct job_site *site);

/* The first letter is made a capital. */
void finding_text(struct inquiry *inquiry, struct job_finding *finding,
                  const char *format, ...) PRINTF_LIKE(3);
void finding_advice(struct inquiry *inquiry, struct job_finding *finding,
                    const char *format, ...) PRINTF_LIKE(3);
void finding_evidence(struct inquiry *inquiry, struct job_finding *finding,
                      const char *label, const char *format, ...)
    PRINTF_LIKE(4);

/* Set the gain, and say "CONDITION, the job would take about ...". */
void finding_gain(struct inquiry *inquiry, struct job_finding *finding,
                  double gain_s, const char *condition);

#endif
