/* fuzz_ranks.c - a list of ranks that is accepted reads back the same. */
#include "common/base/ranklist.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    struct ranklist list = {0};
    struct ranklist again = {0};

    if (ranklist_parse(&list, text, NULL) == 0) {
        char *written = malloc(size + 8);

        expect(written);
        ranklist_format(&list, written, size + 8);
        expect(ranklist_parse(&again, written, NULL) == 0);
        expect(again.ranges.count == list.ranges.count);
        expect(memcmp(again.ranges.items, list.ranges.items,
                      list.ranges.count * sizeof(*list.ranges.items)) == 0);
        free(written);
    }
    ranklist_clear(&list);
    ranklist_clear(&again);
    free(text);
    return 0;
}
