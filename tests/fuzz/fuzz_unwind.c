/* fuzz_unwind.c - walking stacks by the unwind tables of any ELF file. */
#include "tests/fuzz/fuzz.h"
#include "tests/unit/probe/imaginary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    imaginary_walk_bytes(data, size);
    return 0;
}
