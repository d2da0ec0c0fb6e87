/* map.h - uthash, set to report a failed allocation and not to exit. */
#ifndef HPCPROF_MAP_H
#define HPCPROF_MAP_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Whether HASH_ADD took an item that began zeroed. Its handle is named hh. */
#define MAP_HOLDS(item) ((item)->hh.tbl != NULL)

/* Empty the map, and call 'destroy' on each item. */
#define MAP_DESTROY(head, destroy)                                             \
    do {                                                                       \
        __typeof__(head) map_item = (head);                                    \
                                                                               \
        HASH_CLEAR(hh, head);                                                  \
        while (map_item) {                                                     \
            __typeof__(head) map_next = map_item->hh.next;                     \
                                                                               \
            destroy(map_item);                                                 \
            map_item = map_next;                                               \
        }                                                                      \
    } while (0)

#endif
