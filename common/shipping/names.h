/* names.h - pieces of the names of results and journals. */
#ifndef HPCPROF_NAMES_H
#define HPCPROF_NAMES_H

#include <stddef.h>

/* Copy 'text' with all but letters, digits and "._+-" replaced, so that it is
 * one word to a shell and one part of a path.
 */
void name_clean(char *name, size_t size, const char *text);

/* What follows the last slash. */
const char *name_of_path(const char *path);

/* The node's name. It stays valid. */
const char *name_of_host(void);

#endif
