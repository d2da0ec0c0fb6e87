/* hash.h - small non-cryptographic hashes. Safe in a signal handler. */
#ifndef HPCPROF_HASH_H
#define HPCPROF_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The SplitMix64 finaliser: each input bit changes about half of the output. */
static inline uint64_t hash_mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* 64-bit FNV-1a. The block format depends on it. */
static inline uint64_t hash_bytes(const void *data, size_t size)
{
    const unsigned char *bytes = data;
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
