/* setting.h - a job's launch, nodes and own warnings, from blocks in any order.
 */
#ifndef HPCPROF_MERGE_SETTING_H
#define HPCPROF_MERGE_SETTING_H

#include "common/model/profile.h"
#include "merge/analysis/keys.h"

struct setting {
    struct profile *common;
    struct keys hosts;      /* numbered as common.nodes */
    ARRAY(int64_t) seen_ns; /* each node's latest snapshot */
    uint32_t launch_rank;   /* the lowest that common.launch came with */
};

/* Add to 'common', which may have what a stored result with ranks from
 * 'lowest_rank' had; else that is UINT32_MAX. These fail for lack of memory.
 */
int setting_init(struct setting *setting, struct profile *common,
                 uint32_t lowest_rank);
int setting_add(struct setting *setting, const struct profile *block);

/* Put the warnings in order, and release all but 'common'. */
void setting_finish(struct setting *setting);

#endif
