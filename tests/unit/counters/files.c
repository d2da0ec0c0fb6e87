/* files.c - made-up /proc and /sys trees for a test. */
#include "tests/unit/counters/files.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "tests/unit/unit.h"

int files_setup(void **state)
{
    static char root[64];

    snprintf(root, sizeof(root), "/tmp/hpcprof-unit.XXXXXX");
    *state = mkdtemp(root);
    return *state ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type,
                        struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

int files_teardown(void **state)
{
    return nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void files_write(const char *root, const char *path, const char *text)
{
    char whole[PATH_MAX];
    FILE *file;

    snprintf(whole, sizeof(whole), "%s/%s", root, path);
    for (char *at = whole + strlen(root) + 1; (at = strchr(at, '/')); at++) {
        *at = '\0';
        mkdir(whole, 0700);
        *at = '/';
    }
    file = fopen(whole, "w");
    require(file);
    fputs(text, file);
    fclose(file);
}
