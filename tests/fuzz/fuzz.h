/* fuzz.h - what the fuzz targets share. */
#ifndef HPCPROF_FUZZ_H
#define HPCPROF_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, it holds in every build type. */
#define expect(condition)                                                      \
    do {                                                                       \
        if (!(condition)) {                                                    \
            fputs("expected: " #condition "\n", stderr);                       \
            abort();                                                           \
        }                                                                      \
    } while (0)

/* The input as a string, to be freed. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);

    expect(text);
    return text;
}

#endif
