/* error.c - a sentence that explains a failure to the user. */
#include "common/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void compose(struct error *err, const char *cause, const char *format,
                    va_list args)
{
    int saved = errno;

    if (!err)
        return;
    vsnprintf(err->text, sizeof(err->text), format, args);
    if (cause) {
        size_t used = strlen(err->text);

        snprintf(err->text + used, sizeof(err->text) - used, ": %s", cause);
    }
    errno = saved;
}

int error_set(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    compose(err, NULL, format, args);
    va_end(args);
    return -1;
}

int error_errno(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    compose(err, strerror(errno), format, args);
    va_end(args);
    return -1;
}

int error_prefix(struct error *err, const char *format, ...)
{
    struct error cause;
    va_list args;

    if (!err)
        return -1;
    cause = *err;
    va_start(args, format);
    compose(err, cause.text, format, args);
    va_end(args);
    return -1;
}
