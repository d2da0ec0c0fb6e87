/* node.h - what is measured once per node, by its leader. */
#ifndef HPCPROF_AGENT_NODE_H
#define HPCPROF_AGENT_NODE_H

#include "common/model/profile.h"

/* The node's topology, and the plugins that count for a whole node. */
struct node_meter;

/* Starts the node's counters, and is quick: the topology is loaded when first
 * needed. 'warnings' outlives the meter. Returns NULL if memory ran out.
 */
struct node_meter *node_meter_create(struct warnings *warnings);
void node_meter_destroy(struct node_meter *meter);

/* Leave out all that has been counted so far: for the end of --delay. */
void node_meter_restart(struct node_meter *meter);

/* Fill in an initialised node's topology and counters. */
int node_meter_read(struct node_meter *meter, struct node *node);

/* Work out a placement's cores and NUMA domains from its CPUs. */
int node_meter_place(struct node_meter *meter, struct placement *placement);

#endif
