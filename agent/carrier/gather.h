/* gather.h - moving journals to rank 0, over an open board.
 *
 * Each sender speaks for a list of ranks, of which it is the lowest. Rank 0
 * keeps asking the lowest rank that is not yet spoken for.
 */
#ifndef HPCPROF_CARRIER_GATHER_H
#define HPCPROF_CARRIER_GATHER_H

#include "common/codec/codec.h"

struct gather {
    unsigned round; /* tells apart several gatherings on one board */
    uint32_t size;
    const char *ranks; /* for which this process speaks */
    int64_t deadline_ns;
};

enum receipt {
    RECEIPT_NONE,
    RECEIPT_SEEN,
    RECEIPT_STORED, /* rank 0 has stored the whole job */
};

/* Post the blocks, and stay until rank 0 is done. */
enum receipt gather_send(const struct gather *gather,
                         const struct bytes *blocks);

/* As rank 0: store what comes as journals in 'directory', or failing that, or
 * if it is NULL, add it to 'unstored'. Returns how many ranks were not heard
 * of.
 */
uint32_t gather_receive(const struct gather *gather, const char *directory,
                        struct bytes *unstored);

#endif
