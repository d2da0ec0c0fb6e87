/* fuzz_gate.c - a --fail-if has a finite limit, or is refused with a reason. */
#include <math.h>

#include "merge/analysis/diff/gate.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);

    for (int comparing = 0; comparing < 2; comparing++) {
        struct error err = {""};
        struct gate gate;

        if (gate_parse(&gate, text, comparing, &err) == 0)
            expect(isfinite(gate.limit) &&
                   (comparing || gate.subject == GATE_VALUE));
        else
            expect(err.text[0]);
    }
    free(text);
    return 0;
}
