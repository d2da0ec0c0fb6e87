/* records.h - the layout of the records that the kernel is asked for. */
#ifndef HPCPROF_PERF_RECORDS_H
#define HPCPROF_PERF_RECORDS_H

#include <linux/perf_event.h>

#include "agent/unwind/remote/unwinder.h"

struct sample_record {
    uint64_t id; /* of the event that was opened, even if it was inherited */
    pid_t pid;
    pid_t tid;
    int64_t time_ns;
    uint64_t period;    /* only if it was sampled at a frequency */
    bool has_registers; /* kernel threads have none, nor have dying ones */
    struct registers registers;
    struct stack_copy stack; /* points into the record */
};

struct mmap_record {
    struct perf_event_header header;
    uint32_t pid;
    uint32_t tid;
    uint64_t start;
    uint64_t size;
    uint64_t file_offset;
    char path[];
};

struct comm_record {
    struct perf_event_header header;
    uint32_t pid;
    uint32_t tid;
    char name[];
};

/* For both PERF_RECORD_FORK and PERF_RECORD_EXIT. */
struct task_record {
    struct perf_event_header header;
    uint32_t pid;
    uint32_t parent;
    uint32_t tid;
};

struct lost_record {
    struct perf_event_header header;
    uint64_t id;
    uint64_t count;
};

/* Ask for this layout. attr->freq must have been set. */
void records_request(struct perf_event_attr *attr, size_t stack_bytes);

int64_t record_time_ns(const struct perf_event_header *record);

/* The id in a sample, which tells whether it has a period. */
uint64_t record_sample_id(const struct perf_event_header *record);

/* Returns false if the record is too short. */
bool record_parse_sample(const struct perf_event_header *record,
                         bool has_period, struct sample_record *sample);

#endif
