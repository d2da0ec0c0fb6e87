/* fuzz_pmi.c - a value found in a PMI reply is really in it. */
#include "common/shipping/pmi.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char value[PMI_VALUE_BYTES];

    if (pmi_parse((const char *)data, size, "kvsname", value) == 0)
        expect(value[0] && memmem(data, size, value, strlen(value)));
    return 0;
}
