/* ranklist.h - sets of ranks, read and written as "0,4-7". */
#ifndef HPCPROF_RANKLIST_H
#define HPCPROF_RANKLIST_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/array.h"
#include "common/base/error.h"

#define RANK_MAX 16777215U

struct rank_range {
    uint32_t first;
    uint32_t last;
};

/* Zeroed is empty. The ranges ascend, and neither touch nor overlap. */
struct ranklist {
    ARRAY(struct rank_range) ranges;
};

/* Add the ranks in 'text', which may overlap and come in any order. */
int ranklist_parse(struct ranklist *list, const char *text, struct error *err);

/* Add first..last. Cheapest in ascending order. -1 if memory ran out. */
int ranklist_add(struct ranklist *list, uint32_t first, uint32_t last);

bool ranklist_overlaps(const struct ranklist *list, uint32_t first,
                       uint32_t last);
bool ranklist_has(const struct ranklist *list, uint32_t rank);
size_t ranklist_count(const struct ranklist *list);

/* Write the list, ending in "..." where 'size' (at least 4) cuts it short.
 * Returns 'text'.
 */
char *ranklist_format(const struct ranklist *list, char *text, size_t size);

void ranklist_clear(struct ranklist *list);

#endif
