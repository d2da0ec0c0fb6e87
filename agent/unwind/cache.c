/* cache.c - the rules of ordinary frames, packed and remembered. */
#include "agent/unwind/cache.h"

#include <string.h>

#include "common/base/hash.h"

static bool pack_register(int16_t *saved_at, const struct rule *rule)
{
    int64_t offset = (int64_t)rule->operand;

    if (rule->kind == RULE_SAME)
        return true;
    *saved_at = (int16_t)(offset / 8);
    return rule->kind == RULE_AT_OFFSET && offset && *saved_at * 8 == offset;
}

bool plain_rules_pack(struct plain_rules *plain, const struct rules *rules)
{
    memset(plain, 0, sizeof(*plain));
    plain->outermost = rules->registers[REGISTER_RETURN].kind == RULE_UNDEFINED;
    if (plain->outermost)
        return true;
    if (rules->cfa.kind != RULE_IS_REGISTER || rules->cfa.operand > INT32_MAX ||
        rules->registers[REGISTER_SP].kind != RULE_SAME)
        return false;
    plain->cfa_register = rules->cfa.number;
    plain->cfa_offset = rules->cfa.operand;
    for (unsigned i = 0; i < REGISTERS_KEPT; i++)
        if (!pack_register(&plain->saved_at[i],
                           &rules->registers[registers_kept[i]]))
            return false;
    return true;
}

bool cache_get(struct cache *cache, uint64_t key, struct plain_rules *plain)
{
    struct cache_slot *slot = &cache->slots[hash_mix(key) % CACHE_SLOTS];
    uint32_t version =
        atomic_load_explicit(&slot->version, memory_order_acquire);
    uint32_t words[CACHE_SLOT_WORDS];

    if (version % 2 ||
        atomic_load_explicit(&slot->key, memory_order_relaxed) != key)
        return false;
    for (size_t i = 0; i < CACHE_SLOT_WORDS; i++)
        words[i] = atomic_load_explicit(&slot->words[i], memory_order_relaxed);
    atomic_thread_fence(memory_order_acquire);
    if (atomic_load_explicit(&slot->version, memory_order_relaxed) != version)
        return false;
    memcpy(plain, words, sizeof(*plain));
    return true;
}

void cache_put(struct cache *cache, uint64_t key,
               const struct plain_rules *plain)
{
    struct cache_slot *slot = &cache->slots[hash_mix(key) % CACHE_SLOTS];
    uint32_t version = atomic_load(&slot->version) & ~1U;
    uint32_t words[CACHE_SLOT_WORDS] = {0};

    if (!atomic_compare_exchange_strong(&slot->version, &version, version + 1))
        return;
    atomic_thread_fence(memory_order_release);
    memcpy(words, plain, sizeof(*plain));
    atomic_store_explicit(&slot->key, key, memory_order_relaxed);
    for (size_t i = 0; i < CACHE_SLOT_WORDS; i++)
        atomic_store_explicit(&slot->words[i], words[i], memory_order_relaxed);
    atomic_store_explicit(&slot->version, version + 2, memory_order_release);
}
