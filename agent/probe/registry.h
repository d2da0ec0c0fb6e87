/* registry.h - entering a loaded module in the region's list. */
#ifndef HPCPROF_PROBE_REGISTRY_H
#define HPCPROF_PROBE_REGISTRY_H

#include "agent/unwind/tables.h"

/* Find or add its entry in region.modules; 0 if there is no room. 'name' is the
 * loader's, and empty for the program. Safe in a signal handler.
 */
uint32_t registry_add(const struct segments *segments, struct span name,
                      struct span build_id);

#endif
