/* choose.c - picking the plugin for the MPI library that has just started. */
#include "plugins/mpi/shim/choose.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/mpi/shim/next.h"

/* Well above MPI_MAX_LIBRARY_VERSION_STRING in any MPI. */
#define VERSION_BYTES 65536

static void *library_handle;

/* An executable may hold the one true copy of a library's variable. */
static void *library_symbol(const char *name)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);

    if (!symbol)
        symbol = dlsym(library_handle, name);
    dlerror();
    return symbol;
}

/* The start of the version, up to a comma or a line's end, singly spaced. */
static void copy_title(char *to, size_t size, const char *from)
{
    size_t length = 0;

    for (; *from && !strchr(",\n", *from) && length + 1 < size; from++) {
        bool blank = *from == ' ' || *from == '\t';

        if (!blank || (length > 0 && to[length - 1] != ' '))
            to[length++] = blank ? ' ' : *from;
    }
    to[length] = '\0';
}

bool choose_describe(struct mpi_host *host, const void *init)
{
    int (*get_version)(char *, int *);
    char *version;
    int length;
    Dl_info info;

    if (!dladdr(init, &info) || !info.dli_fname)
        return false;
    library_handle = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!library_handle)
        return false;
    host->file = basename(info.dli_fname);
    host->symbol = library_symbol;
    host->has_other_tool = next_symbol("MPI_Waitall", init) !=
                           dlsym(library_handle, "MPI_Waitall");

    get_version = library_symbol("PMPI_Get_library_version");
    version = calloc(1, VERSION_BYTES);
    if (get_version && version)
        get_version(version, &length);
    copy_title(host->section->library, sizeof(host->section->library),
               version && version[0] ? version : host->file);
    free(version);
    return true;
}

static const struct mpi_plugin *try_plugin(const char *path,
                                           const struct mpi_host *host)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct mpi_plugin *plugin =
        handle ? dlsym(handle, MPI_PLUGIN_SYMBOL) : NULL;

    if (plugin && plugin->abi == MPI_PLUGIN_ABI &&
        plugin->calls == CALL_COUNT &&
        plugin->section_bytes == sizeof(struct mpi_section) &&
        plugin->accepts(host))
        return plugin;
    if (handle)
        dlclose(handle);
    dlerror();
    return NULL;
}

const struct mpi_plugin *choose_plugin(const struct mpi_host *host)
{
    const struct mpi_plugin *plugin = NULL;
    char path[PATH_MAX];
    struct dirent *entry;
    DIR *folder;
    Dl_info own;
    int length;

    if (!dladdr(&library_handle, &own))
        return NULL;
    length = (int)(basename(own.dli_fname) - own.dli_fname);
    snprintf(path, sizeof(path), "%.*smpi", length, own.dli_fname);
    folder = opendir(path);
    if (!folder)
        return NULL;
    while (!plugin && (entry = readdir(folder))) {
        const char *suffix = strrchr(entry->d_name, '.');

        snprintf(path, sizeof(path), "%.*smpi/%s", length, own.dli_fname,
                 entry->d_name);
        if (suffix && strcmp(suffix, ".so") == 0)
            plugin = try_plugin(path, host);
    }
    closedir(folder);
    return plugin;
}
