/* bad_disk.c - a preload that makes journals fail as BAD_DISK says.
 *
 * With "full" they cannot be written, and with "hung" their renaming never
 * returns.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int rename(const char *from, const char *to)
{
    int (*next)(const char *, const char *) = dlsym(RTLD_NEXT, "rename");
    const char *fault = getenv("BAD_DISK");

    if (!fault || !strstr(to, ".journal"))
        return next(from, to);
    while (strcmp(fault, "hung") == 0)
        pause();
    errno = ENOSPC;
    return -1;
}
