/* symbols.h - giving addresses their functions, files and lines. */
#ifndef HPCPROF_SYMBOLS_H
#define HPCPROF_SYMBOLS_H

#include "common/model/profile.h"

/* Keeps modules open and remembers answers: make one per node. */
struct symbols;

/* Returns NULL if memory ran out. */
struct symbols *symbols_create(void);
void symbols_destroy(struct symbols *symbols);

/* Add the paths of 'raw' to 'named', with every frame named. Returns, to be
 * freed, the index in 'named' of each of raw's paths, for rank_remap; NULL if
 * memory ran out. Modules that cannot be read are added to 'warnings'.
 */
uint32_t *symbols_name(struct symbols *symbols, struct calltree *named,
                       const struct calltree *raw, struct warnings *warnings);

#endif
