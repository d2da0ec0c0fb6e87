/* plugins.h - the running counter plugins of one scope, and their totals. */
#ifndef HPCPROF_COUNTERS_PLUGINS_H
#define HPCPROF_COUNTERS_PLUGINS_H

#include "common/model/warning.h"
#include "common/plugin/hpcprof_plugin.h"

#define PLUGIN_MOST_COUNTERS 128

struct plugins;

/* A plugin that fails, now or later, is named in 'warnings' and skipped.
 * Returns NULL if memory ran out.
 */
struct plugins *plugins_create(enum hpcprof_scope scope,
                               struct warnings *warnings);
void plugins_destroy(struct plugins *plugins);

/* Ask every plugin for its totals. A node's plugins get no 'pids'. */
void plugins_read(struct plugins *plugins, const pid_t *pids, size_t pid_count);

/* Leave out all that has been read so far. */
void plugins_restart(struct plugins *plugins);

/* Append the totals to an ARRAY(struct counter). -1 if memory ran out. */
int plugins_report(const struct plugins *plugins, void *counters);

#endif
