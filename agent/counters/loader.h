/* loader.h - finding counter plugins, and checking that they match. */
#ifndef HPCPROF_COUNTERS_LOADER_H
#define HPCPROF_COUNTERS_LOADER_H

#include "common/base/error.h"
#include "common/plugin/hpcprof_plugin.h"

#define PLUGIN_PATH_VARIABLE "HPCPROF_PLUGIN_PATH"

struct loaded_plugin {
    char name[64];
    void *library; /* for dlclose */
    const struct hpcprof_plugin *plugin;
};

/* Visit the plugins in the folders of PLUGIN_PATH_VARIABLE, and then the
 * installed ones. Of several with one name, the first counts. The visitor owns
 * the library. If 'plugin' is NULL there is none, and 'err' says why.
 */
void loader_each(void (*visit)(const struct loaded_plugin *loaded,
                               const struct error *err, void *context),
                 void *context);

#endif
