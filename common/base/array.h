/* array.h - growing arrays that report a failed allocation.
 *
 * A zeroed array is empty. Growth moves the items: keep indices, not pointers.
 */
#ifndef HPCPROF_ARRAY_H
#define HPCPROF_ARRAY_H

#include <stddef.h>

#define ARRAY(type)                                                            \
    struct {                                                                   \
        __typeof__(type) *items;                                               \
        size_t count;                                                          \
        size_t capacity;                                                       \
    }

/* The layout of every ARRAY(), for code that handles any of them. */
struct __attribute__((may_alias)) array {
    void *items;
    size_t count;
    size_t capacity;
};

/* Append 'count' zeroed items and return the first; NULL if memory ran out. */
void *array_append(struct array *array, size_t item_size, size_t count);

/* Free the storage, but nothing that items point to, and leave it empty. */
void array_clear(struct array *array);

#define ARRAY_GROW(a, n)                                                       \
    ((__typeof__((a)->items))array_append((struct array *)(a),                 \
                                          sizeof(*(a)->items), (n)))
#define ARRAY_PUSH(a) ARRAY_GROW(a, 1)
#define ARRAY_CLEAR(a) array_clear((struct array *)(a))

/* Point 'item', which this declares, at each item in turn. */
#define ARRAY_EACH(item, a)                                                    \
    for (__typeof__(*(a)->items) *(item) = (a)->items;                         \
         (item) && (item) < (a)->items + (a)->count; (item)++)

/* The number of elements of a C array. */
#define COUNT_OF(c_array) (sizeof(c_array) / sizeof((c_array)[0]))

#endif
