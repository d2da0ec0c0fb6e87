/* core.c - dying with the status of a process that dumped core. */
#include "launcher/core.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/base/file.h"

/* Otherwise the pattern names a directory, a program or a socket. */
static bool dumps_in_working_directory(void)
{
    char pattern[256];

    return file_read_text(pattern, sizeof(pattern),
                          "/proc/sys/kernel/core_pattern") > 0 &&
           !strpbrk(pattern, "/|@");
}

static void remove_directory(const char *directory)
{
    DIR *listing = opendir(directory);
    const struct dirent *entry;

    if (!listing)
        return;
    while ((entry = readdir(listing)))
        unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(directory);
}

/* The child holds the launcher's descriptors, so the job waits for it, and is
 * outside the process group, which may be killed at any moment.
 */
static int remove_after_death(const char *directory)
{
    int ends[2];
    pid_t child;
    char none;

    if (pipe(ends) < 0)
        return -1;
    child = fork();
    if (child != 0)
        return child < 0 ? -1 : setpgid(child, child);
    close(ends[1]);
    if (read(ends[0], &none, 1) == 0)
        remove_directory(directory);
    _exit(EXIT_SUCCESS);
}

int core_arrange_decoy(void)
{
    const char *folder = getenv("TMPDIR");
    rlim_t page = (rlim_t)sysconf(_SC_PAGESIZE);
    char directory[PATH_MAX];

    snprintf(directory, sizeof(directory), "%s/hpcprof-decoy.XXXXXX",
             folder && folder[0] ? folder : P_tmpdir);
    if (!dumps_in_working_directory() ||
        setrlimit(RLIMIT_CORE, &(struct rlimit){page, page}) < 0 ||
        !mkdtemp(directory))
        return -1;
    if (remove_after_death(directory) == 0)
        return chdir(directory);
    rmdir(directory);
    return -1;
}
