/* pool.c - short-lived strings and arrays that are released together. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "merge/report/words/pool.h"

struct pool_block {
    struct pool_block *older;
    max_align_t data[];
};

void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
    struct pool_block *block = NULL;

    if (count < SIZE_MAX / 2 / size)
        block = calloc(1, sizeof(*block) + count * size);
    if (!block) {
        pool->failed = true;
        return NULL;
    }
    block->older = pool->newest;
    pool->newest = block;
    return block->data;
}

const char *pool_printf(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    size_t size;
    char *text;

    va_start(arguments, format);
    size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    text = pool_alloc(pool, size + 1, 1);
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *pool_join(struct pool *pool, const char *list,
                      const char *separator, const char *item)
{
    if (!list[0] || !item[0])
        return list[0] ? list : item;
    return pool_printf(pool, "%s%s%s", list, separator, item);
}

int pool_clear(struct pool *pool)
{
    while (pool->newest) {
        struct pool_block *older = pool->newest->older;

        free(pool->newest);
        pool->newest = older;
    }
    return pool->failed ? -1 : 0;
}
