/* keys.c - numbering things in the order in which they are first seen. */
#include "merge/analysis/keys.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/map.h"

struct key {
    UT_hash_handle hh;
    uint32_t number;
    char bytes[];
};

static uint32_t add(struct keys *keys)
{
    struct key *key = calloc(1, sizeof(*key) + keys->joined.count);

    if (!key)
        return NO_KEY;
    key->number = keys->count;
    memcpy(key->bytes, keys->joined.items, keys->joined.count);
    HASH_ADD_KEYPTR(hh, keys->entries, key->bytes, keys->joined.count, key);
    if (key->hh.tbl)
        return keys->count++;
    free(key);
    return NO_KEY;
}

uint32_t keys_number(struct keys *keys, const void *bytes, size_t size,
                     const char *text)
{
    size_t text_size = text ? strlen(text) + 1 : 0;
    struct key *key;
    char *joined;

    keys->joined.count = 0;
    joined = ARRAY_GROW(&keys->joined, size + text_size);
    if (!joined)
        return NO_KEY;
    if (bytes)
        memcpy(joined, bytes, size);
    if (text)
        memcpy(joined + size, text, text_size);
    HASH_FIND(hh, keys->entries, joined, keys->joined.count, key);
    return key ? key->number : add(keys);
}

void keys_clear(struct keys *keys)
{
    MAP_DESTROY(keys->entries, free);
    ARRAY_CLEAR(&keys->joined);
    keys->count = 0;
}
