/* imaginary.h - a process that has one ELF file loaded, and endless memory. */
#ifndef HPCPROF_TESTS_IMAGINARY_H
#define HPCPROF_TESTS_IMAGINARY_H

#include "agent/unwind/remote/image.h"
#include "agent/unwind/walker.h"

#define IMAGINARY_BIAS UINT64_C(0x7f0000000000)

struct imaginary {
    struct space space;
    struct image image;
    struct cache cache;
    struct walker walker;
};

/* The caller fills in 'image'. NULL if memory ran out. */
struct imaginary *imaginary_create(void);
void imaginary_destroy(struct imaginary *process);

/* All registers known and different, with the pc at an ELF address. */
struct registers imaginary_registers(uint64_t address);

/* Read any bytes as an ELF file, and walk from some of its functions. Returns
 * the number of walks. This is the entry for fuzzers.
 */
unsigned imaginary_walk_bytes(const uint8_t *bytes, size_t size);

#endif
