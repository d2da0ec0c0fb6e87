/* probe.h - the probe's section of the region: threads, stacks and counts.
 *
 * All of a rank's processes write here, from signal handlers too, and any may
 * be killed halfway. So nothing is locked, and nothing is ever removed.
 */
#ifndef HPCPROF_TABLES_PROBE_H
#define HPCPROF_TABLES_PROBE_H

#include <stdbool.h>

#include "common/tables/probe_api.h"

#define PROBE_ROWS 4096
#define PROBE_NODES (1U << 18)
#define PROBE_CELLS (1U << 19)
#define PROBE_BUCKETS (1U << 14)
#define PROBE_SETTLE_HISTORY 32
#define PROBE_FLAG_SHIFT 24 /* settle()'s flags are a tag's top byte */

/* A place in the code: an entry of region.modules above an ELF address. */
#define PLACE_ADDRESS_BITS 48
#define PLACE_ADDRESS_MASK ((UINT64_C(1) << PLACE_ADDRESS_BITS) - 1)
#define PLACE(module, address)                                                 \
    ((uint64_t)(module) << PLACE_ADDRESS_BITS | ((address)&PLACE_ADDRESS_MASK))
#define PLACE_TRUNCATED PLACE(0, 1)
#define PLACE_LOADING PLACE(0, 2)

/* A call path in the rank's calling-context tree. Node 0 is the root. */
struct probe_node {
    uint64_t place;
    uint32_t parent; /* always smaller than its own index */
    uint32_t next;   /* in its bucket */
};

/* The samples of one thread in one node. Only that thread writes here. */
struct probe_cell {
    uint32_t node;
    uint32_t tag;
    uint16_t row;
    uint16_t phase;
    uint32_t next; /* in its bucket */
    uint64_t count;
    uint64_t weight_ns;

    /* The part of these that settle() may still move to another tag. */
    uint64_t fresh_weight_ns;
    uint32_t fresh_count;
    uint32_t next_fresh;
};

/* One live thread at a time, its holder, and the totals of those before it. */
struct probe_row {
    /* On a cache line of its own: every MPI call writes it. */
    _Alignas(64) struct probe_marks marks;
    _Atomic uint32_t settles;
    uint8_t settle_flags[PROBE_SETTLE_HISTORY];

    _Atomic int32_t holder; /* a tid; 0 when free, -1 while changing hands */
    uint32_t holders;       /* so far, this one included */
    uint32_t programs;      /* how often the probe has started in them */
    int32_t pid;
    int32_t tid; /* the latest holder's */
    uint32_t last_node;
    uint32_t is_main;
    uint32_t flushed; /* it asked for a flush, so its stack tells the story */
    uint64_t start_place;
    char name[16];

    /* The holder's. CPU times are readings of its own clock. */
    int64_t start_ns;
    int64_t start_cpu_ns;
    int64_t sampled_cpu_ns; /* how far its samples account for that clock */
    int64_t exit_ns;        /* when it called exit(), or 0 */
    int64_t exit_cpu_ns;

    int64_t past_wall_ns;
    int64_t past_cpu_ns;
    int64_t owed_ns; /* CPU time after the past holders' last samples */

    int64_t last_ns; /* when it was at 'last_node' */
    int64_t period_ns;
    int64_t cost_ns;
    uint64_t lost;
};

enum probe_crash_state {
    CRASH_NONE,
    CRASH_WRITING,
    CRASH_HANDLING, /* in the application's handler, which may yet recover */
    CRASH_FATAL,
};

struct probe_crash {
    _Atomic uint32_t state; /* enum probe_crash_state */
    int32_t pid;
    int32_t tid;
    int32_t signal;
    uint32_t node;
    uint32_t stack_overflow;
    int64_t at_ns;
};

/* What the probe wants the user to know. */
enum probe_notice {
    NOTICE_SANITIZER = 1 << 0, /* it stayed out of a sanitized program */
    NOTICE_SLOWED = 1 << 1,    /* a thread's rate dropped to meet the budget */
    NOTICE_CROWDED = 1 << 2,   /* new stacks are cut short for lack of room */
    NOTICE_TIMER = 1 << 3,     /* a CPU timer is in use */
    NOTICE_PERF = 1 << 4,      /* a perf event's signal is in use */
};

struct probe_tables {
    uint32_t prefer_perf; /* from the agent: timers can interrupt calls here */
    _Atomic uint32_t notices;
    _Atomic uint32_t row_count; /* these may overshoot their tables */
    _Atomic uint32_t node_count;
    _Atomic uint32_t cell_count;
    struct probe_crash crash;

    _Atomic uint32_t node_buckets[PROBE_BUCKETS];
    _Atomic uint32_t cell_buckets[PROBE_BUCKETS];
    struct probe_row rows[PROBE_ROWS];
    struct probe_node nodes[PROBE_NODES]; /* node_count + 1 are in use */
    struct probe_cell cells[PROBE_CELLS]; /* the same; cell 0 is none */
};

_Static_assert(sizeof(struct probe_tables) <= REGION_PROBE_BYTES, "too big");

/* A thread that needs a row. */
struct probe_holder {
    int32_t pid;
    int32_t tid;
    uint64_t start_place;
    int64_t start_ns;
    int64_t start_cpu_ns;
};

/* These are safe in a signal handler, and after a fork. */
uint32_t probe_row_count(const struct probe_tables *tables);

/* The row that a thread holds, or NULL. */
struct probe_row *probe_row_find(struct probe_tables *tables, int32_t pid,
                                 int32_t tid);

/* NULL if every row has a live holder. */
struct probe_row *probe_row_claim(struct probe_tables *tables,
                                  const struct probe_holder *holder);

/* Free the row of the ended thread 'tid'. False if it held it no more. */
bool probe_row_release(struct probe_row *row, int32_t tid, int64_t end_ns,
                       int64_t end_cpu_ns);

#endif
