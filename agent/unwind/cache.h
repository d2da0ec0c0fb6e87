/* cache.h - the rules of ordinary frames, packed and remembered.
 *
 * Any number of threads and signal handlers may share a cache. None waits: one
 * that meets a slot being written has a miss.
 */
#ifndef HPCPROF_UNWIND_CACHE_H
#define HPCPROF_UNWIND_CACHE_H

#include <stdatomic.h>

#include "agent/unwind/rules.h"

/* The CFA is a register plus an offset, and kept registers lie below it. */
struct plain_rules {
    int32_t cfa_offset;
    uint8_t cfa_register;
    bool outermost;
    int16_t saved_at[REGISTERS_KEPT]; /* words from the CFA; 0: unchanged */
};

#define CACHE_SLOTS 2048
#define CACHE_SLOT_WORDS ((sizeof(struct plain_rules) + 3) / 4)

/* A zeroed one is empty. */
struct cache {
    struct cache_slot {
        _Atomic uint64_t key;
        _Atomic uint32_t version; /* odd during a write */
        _Atomic uint32_t words[CACHE_SLOT_WORDS];
    } slots[CACHE_SLOTS];
};

/* False for rules that do not fit. */
bool plain_rules_pack(struct plain_rules *plain, const struct rules *rules);

/* 'key' is never 0. */
bool cache_get(struct cache *cache, uint64_t key, struct plain_rules *plain);
void cache_put(struct cache *cache, uint64_t key,
               const struct plain_rules *plain);

#endif
