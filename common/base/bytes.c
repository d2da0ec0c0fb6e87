/* bytes.c - a growing buffer. */
#include "common/base/bytes.h"

#include <string.h>

int bytes_add(struct bytes *bytes, const void *data, size_t size)
{
    uint8_t *room;

    if (size == 0)
        return 0;
    room = ARRAY_GROW(&bytes->data, size);
    if (!room)
        return -1;
    memcpy(room, data, size);
    return 0;
}
