/* names.c - pieces of the names of results and journals. */
#include "common/shipping/names.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

void name_clean(char *name, size_t size, const char *text)
{
    size_t i;

    for (i = 0; text[i] && i + 1 < size; i++) {
        unsigned char c = (unsigned char)text[i];

        name[i] = (c < 0x80 && isalnum(c)) || strchr("._+-", c) ? text[i] : '_';
    }
    name[i] = '\0';
}

const char *name_of_path(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *name_of_host(void)
{
    static char host[HOST_NAME_MAX + 1];

    if (!host[0] && (gethostname(host, HOST_NAME_MAX) < 0 || !host[0]))
        return "localhost";
    return host;
}
