/* quantity.h - numbers as people read them. NAN is "-". */
#ifndef HPCPROF_REPORT_QUANTITY_H
#define HPCPROF_REPORT_QUANTITY_H

#include <stdint.h>

#include "merge/report/words/pool.h"

/* An integer of the tables as a number: NAN if it is UNMEASURED. */
double quantity_of(int64_t value);

const char *quantity_seconds(struct pool *pool, double seconds); /* 2.85 s */
const char *quantity_bytes(struct pool *pool, double bytes);     /* 1.20 MB */
const char *quantity_count(struct pool *pool, double count);     /* 12,345 */

/* "38%" or "0.3%". Only none is "0%", and only all is "100%". */
const char *quantity_share(struct pool *pool, double share);

/* A counter's value in its unit, or a plain number if 'unit' is NULL. */
const char *quantity_in(struct pool *pool, double value, const char *unit);

/* "1 rank" or "2 ranks". */
const char *quantity_plural(struct pool *pool, double count, const char *noun);

#endif
