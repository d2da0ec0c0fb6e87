/* keys.h - numbering things in the order in which they are first seen. */
#ifndef HPCPROF_KEYS_H
#define HPCPROF_KEYS_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/array.h"

#define NO_KEY UINT32_MAX

/* Zeroed is empty. */
struct keys {
    struct key *entries;
    uint32_t count;
    ARRAY(char) joined;
};

/* The number of the key made of 'bytes' and 'text', either of which may be
 * NULL. A new key gets the old 'count'. NO_KEY if memory ran out.
 */
uint32_t keys_number(struct keys *keys, const void *bytes, size_t size,
                     const char *text);
void keys_clear(struct keys *keys);

#endif
