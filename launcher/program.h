/* program.h - finding the application's file, and what kind of program it is.
 */
#ifndef HPCPROF_PROGRAM_H
#define HPCPROF_PROGRAM_H

#include <limits.h>

#include "common/base/error.h"

enum program_kind {
    PROGRAM_ORDINARY, /* also a script, or a file that cannot be read */
    PROGRAM_STATIC,
    PROGRAM_FOREIGN, /* of another word size, processor or C library */
    PROGRAM_SANITIZED,
    PROGRAM_PRIVILEGED,
    PROGRAM_CONTAINER,
};

/* Find the file that execvp would run. Returns -1 with errno set. */
int program_find(const char *name, char path[PATH_MAX]);

enum program_kind program_inspect(const char *path);

/* Explain the errno of a failed execvp. Returns the exit status for it. */
int program_explain(const char *name, int code, struct error *err);

#endif
