/* install.h - finding the other parts of a relocatable installation.
 *
 * The command is in PREFIX/bin and all other parts are in PREFIX/lib/hpcprof.
 * The build directory has the same shape.
 */
#ifndef HPCPROF_INSTALL_H
#define HPCPROF_INSTALL_H

#include <limits.h>

#include "common/base/error.h"

/* The absolute path of 'part', such as "hpcprof-agent" or "plugins", in the
 * installation that the running program belongs to. Fails if it is absent.
 */
int install_find(const char *part, char path[PATH_MAX], struct error *err);

/* Become the program 'part'. Returns only on failure. */
int install_execute(const char *part, char *const *argv, struct error *err);

#endif
