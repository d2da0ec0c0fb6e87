/* bytes.h - a growing buffer. */
#ifndef HPCPROF_BYTES_H
#define HPCPROF_BYTES_H

#include <stdint.h>

#include "common/base/array.h"

struct bytes {
    ARRAY(uint8_t) data;
};

/* Append to 'bytes'. Returns -1 if memory ran out. */
int bytes_add(struct bytes *bytes, const void *data, size_t size);

#endif
