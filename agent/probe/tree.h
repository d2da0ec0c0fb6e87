/* tree.h - adding to the rank's calling-context tree and its counts.
 *
 * All of this is safe in a signal handler.
 */
#ifndef HPCPROF_PROBE_TREE_H
#define HPCPROF_PROBE_TREE_H

#include "agent/unwind/walker.h"
#include "common/tables/probe.h"

/* Find or add the node of a stack, innermost frame first. As the tree fills up,
 * new stacks keep ever fewer frames, under PLACE_TRUNCATED.
 */
uint32_t tree_add_stack(const struct place *frames, unsigned depth,
                        bool complete);

/* The node of an outermost frame; 0 if there is no room. */
uint32_t tree_add_root(uint64_t place);

/* Find or add the cell with the node, tag, row and phase of 'key'. Returns its
 * index; 0 if there is no room.
 */
uint32_t tree_add_cell(const struct probe_cell *key);

#endif
