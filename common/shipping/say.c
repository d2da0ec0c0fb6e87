/* say.c - hpcprof's own lines among a job's output. */
#include "common/shipping/say.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"

void say(const char *format, ...)
{
    char line[2 * PATH_MAX] = HPCPROF_COMMAND ": ";
    size_t length = strlen(line);
    va_list args;

    va_start(args, format);
    vsnprintf(line + length, sizeof(line) - length, format, args);
    va_end(args);
    for (length = 0; line[length]; length++)
        if ((unsigned char)line[length] < ' ')
            line[length] = '?';
    line[length] = '\n';
    file_write_all(STDERR_FILENO, line, length + 1);
}

void say_no_summary(const char *cause, const char *directory)
{
    if (directory && directory[0])
        say("warning: %s; for what was stored, run: " HPCPROF_COMMAND
            " report %s",
            cause, directory);
    else
        say("warning: %s, so there is no report", cause);
}
