/* suspects.h - a cohort's slow ranks, set against the rest of it. */
#ifndef HPCPROF_FINDINGS_SUSPECTS_H
#define HPCPROF_FINDINGS_SUSPECTS_H

#include "merge/analysis/findings/excess.h"
#include "merge/analysis/findings/losses.h"

/* Some ranks, and their means. */
struct party {
    struct ranklist ranks;
    const struct facts *slowest;
    double count;
    double useful_s;
    double lost_s;
    double rss_bytes;
    double sent_bytes;
    double clock_hz;
};

struct suspects {
    struct party slow;
    struct party rest;
    struct excess excess; /* of 'slow' over 'rest', once it is worked out */
    double cost_s;
};

void suspects_choose(struct inquiry *inquiry, const struct losses *losses,
                     uint32_t cohort, struct suspects *suspects);
void suspects_clear(struct suspects *suspects);

/* "rank 0 computes for 3.3 s, rank 1 for 0.8 s" */
struct phrase say_contrast(const struct suspects *suspects, const char *verb,
                           const char *how);

/* The hosts, if the slow ranks are all the ranks of some nodes and others are
 * left; otherwise an empty phrase.
 */
struct phrase say_whole_nodes(const struct inquiry *inquiry,
                              const struct suspects *suspects);

/* File a placement finding if the nodes, and not the work, make them slow. */
bool find_slow_node(struct inquiry *inquiry, const struct suspects *suspects);

#endif
