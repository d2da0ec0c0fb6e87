/* loader.c - finding counter plugins, and checking that they match. */
#include "agent/counters/loader.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/install.h"

#define SUFFIX ".so"

struct search {
    void (*visit)(const struct loaded_plugin *loaded, const struct error *err,
                  void *context);
    void *context;
    ARRAY(struct loaded_plugin) seen;
};

static int check(const struct hpcprof_plugin *plugin, const char *name,
                 struct error *err)
{
    if (!plugin)
        return error_set(err, "it does not export hpcprof_plugin_%s", name);
    if (plugin->abi != HPCPROF_PLUGIN_ABI)
        return error_set(err,
                         "it was built for version %u of the interface, and "
                         "this is version %d; rebuild it",
                         plugin->abi, HPCPROF_PLUGIN_ABI);
    if (!plugin->read || !plugin->name || strcmp(plugin->name, name) != 0 ||
        (plugin->scope != HPCPROF_SCOPE_RANK &&
         plugin->scope != HPCPROF_SCOPE_NODE))
        return error_set(err, "its descriptor needs a scope, read(), and the "
                              "name of its file");
    return 0;
}

static void load(struct loaded_plugin *loaded, const char *path,
                 struct error *err)
{
    char symbol[128];

    loaded->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!loaded->library) {
        error_set(err, "%s", dlerror());
        return;
    }
    snprintf(symbol, sizeof(symbol), "hpcprof_plugin_%s", loaded->name);
    loaded->plugin = dlsym(loaded->library, symbol);
    if (check(loaded->plugin, loaded->name, err) < 0) {
        dlclose(loaded->library);
        loaded->library = NULL;
        loaded->plugin = NULL;
    }
}

static void try_file(struct search *search, const char *folder,
                     const char *file)
{
    struct loaded_plugin loaded = {0};
    struct loaded_plugin *record;
    struct error err = {0};
    char path[PATH_MAX];

    snprintf(loaded.name, sizeof(loaded.name), "%.*s",
             (int)(strlen(file) - strlen(SUFFIX)), file);
    ARRAY_EACH (earlier, &search->seen)
        if (strcmp(earlier->name, loaded.name) == 0)
            return;
    record = ARRAY_PUSH(&search->seen);
    if (record)
        *record = loaded;
    snprintf(path, sizeof(path), "%s/%s", folder, file);
    load(&loaded, path, &err);
    search->visit(&loaded, &err, search->context);
}

static int is_library(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');

    return dot && dot != entry->d_name && strcmp(dot, SUFFIX) == 0;
}

static void search_folder(struct search *search, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_library, alphasort);

    if (count < 0) {
        struct loaded_plugin none = {.name = "folder"};
        struct error err;

        error_errno(&err, "cannot read %s", folder);
        search->visit(&none, &err, search->context);
        return;
    }
    for (int i = 0; i < count; i++) {
        try_file(search, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

void loader_each(void (*visit)(const struct loaded_plugin *loaded,
                               const struct error *err, void *context),
                 void *context)
{
    struct search search = {.visit = visit, .context = context};
    const char *list = getenv(PLUGIN_PATH_VARIABLE);
    char folder[PATH_MAX];

    while (list && *list) {
        size_t length = strcspn(list, ":");

        snprintf(folder, sizeof(folder), "%.*s", (int)length, list);
        if (length > 0)
            search_folder(&search, folder);
        list += length + (list[length] == ':');
    }
    if (install_find("counters", folder, NULL) == 0)
        search_folder(&search, folder);
    ARRAY_CLEAR(&search.seen);
}
