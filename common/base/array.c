/* array.c - growing arrays that report a failed allocation. */
#include "common/base/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int reserve(struct array *array, size_t item_size, size_t needed)
{
    size_t capacity = array->capacity * 2;
    void *items;

    if (capacity < needed)
        capacity = needed;
    items = reallocarray(array->items, capacity ? capacity : 1, item_size);
    if (!items)
        return -1;
    array->items = items;
    array->capacity = capacity;
    return 0;
}

void *array_append(struct array *array, size_t item_size, size_t count)
{
    size_t needed = array->count + count;
    char *first;

    if (count > SIZE_MAX - array->count)
        return NULL;
    if ((needed > array->capacity || !array->items) &&
        reserve(array, item_size, needed) < 0)
        return NULL;
    first = (char *)array->items + array->count * item_size;
    memset(first, 0, count * item_size);
    array->count = needed;
    return first;
}

void array_clear(struct array *array)
{
    free(array->items);
    *array = (struct array){0};
}
