/* install.c - finding the other parts of a relocatable installation. */
#include "common/base/install.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PARTS_DIR "/lib/hpcprof"

static void cut_last_name(char *path)
{
    char *slash = strrchr(path, '/');

    if (slash)
        *slash = '\0';
}

int install_find(const char *part, char path[PATH_MAX], struct error *err)
{
    char prefix[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", prefix, sizeof(prefix) - 1);
    size_t suffix = strlen(PARTS_DIR);
    size_t used;

    if (length < 0)
        return error_errno(err, "cannot read /proc/self/exe to find %s", part);
    prefix[length] = '\0';
    cut_last_name(prefix);
    used = strlen(prefix);
    if (used >= suffix && strcmp(prefix + used - suffix, PARTS_DIR) == 0)
        prefix[used - suffix] = '\0';
    else
        cut_last_name(prefix);
    if (snprintf(path, PATH_MAX, "%s" PARTS_DIR "/%s", prefix, part) >=
        PATH_MAX)
        return error_set(err, "the path of %s is too long", part);
    if (access(path, R_OK) < 0)
        return error_errno(err, "the installation lacks %s", path);
    return 0;
}

int install_execute(const char *part, char *const *argv, struct error *err)
{
    char path[PATH_MAX];

    if (install_find(part, path, err) < 0)
        return -1;
    execv(path, argv);
    return error_errno(err, "cannot execute %s", path);
}
