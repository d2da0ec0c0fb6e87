/* pool.h - short-lived strings and arrays that are released together.
 *
 * A failure is remembered, so that code which only formats need not check
 * each step: its caller looks at 'failed' once.
 */
#ifndef HPCPROF_REPORT_POOL_H
#define HPCPROF_REPORT_POOL_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed is empty. */
struct pool {
    struct pool_block *newest;
    bool failed;
};

/* Zeroed memory, or NULL. */
void *pool_alloc(struct pool *pool, size_t count, size_t size);

/* A formatted string; "" if memory ran out. */
const char *pool_printf(struct pool *pool, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* 'list', 'separator' and 'item'; or whichever of the two is not empty. */
const char *pool_join(struct pool *pool, const char *list,
                      const char *separator, const char *item);

/* Release everything. Returns -1 if any allocation had failed. */
int pool_clear(struct pool *pool);

#endif
