/* name.h - shortening function names, least telling part first. */
#ifndef HPCPROF_REPORT_NAME_H
#define HPCPROF_REPORT_NAME_H

#include "merge/report/words/pool.h"

/* Fit a cleaned name into 'width' columns. Nested arguments go first, then
 * outer namespaces, and only then the middle of what is left.
 */
const char *name_shorten(struct pool *pool, const char *name, size_t width);

/* The name without its outermost scope, unless that may be its class. */
const char *name_without_namespace(const char *name);

/* Replace long template arguments and parameter lists in a sentence. */
const char *name_fold_in_prose(struct pool *pool, const char *prose);

#endif
