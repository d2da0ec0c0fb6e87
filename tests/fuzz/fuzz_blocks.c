/* fuzz_blocks.c - the bytes of a journal, as they lie on the disk. */
#include "common/model/profile.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct block block;

    while (block_parse(&block, data, size, NULL) == BLOCK_OK) {
        struct profile profile;

        expect(block_size(&block) <= size);
        if (profile_decode(&profile, &block, data + BLOCK_HEADER_BYTES, NULL) ==
            0)
            profile_clear(&profile);
        data += block_size(&block);
        size -= block_size(&block);
    }
    return 0;
}
