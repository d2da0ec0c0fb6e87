/* ring.c - the buffer through which the kernel hands over one CPU's records. */
#include "agent/perf/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* The ring belongs to an event that never fires, so that its size is known
 * before the real events, whose stack copies must fit it, are opened.
 */
static const struct event owner = {.type = PERF_TYPE_SOFTWARE,
                                   .config = {PERF_COUNT_SW_DUMMY},
                                   .modes = EVENT_USER};

int ring_open(struct ring *ring, int cpu, size_t bytes, struct refusal *refusal)
{
    struct perf_event_attr attr = event_attributes(&owner);
    size_t page = sysconf(_SC_PAGESIZE);
    void *memory;
    int fd;

    attr.disabled = 1;
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    fd = event_open(&owner, &attr, 0, cpu, -1, refusal);
    if (fd < 0)
        return -1;
    memory =
        mmap(NULL, page + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        *refusal = (struct refusal){
            .status = COUNTER_NOT_PERMITTED,
            .code = ENOMEM,
            .why = "too little memory may be locked for perf's buffers (raise "
                   "ulimit -l, or kernel.perf_event_mlock_kb)"};
        close(fd);
        return -1;
    }
    *ring = (struct ring){.fd = fd,
                          .cpu = cpu,
                          .bytes = bytes,
                          .control = memory,
                          .data = (unsigned char *)memory + page};
    return 0;
}

void ring_close(struct ring *ring)
{
    munmap(ring->control, sysconf(_SC_PAGESIZE) + ring->bytes);
    close(ring->fd);
}

const struct perf_event_header *ring_peek(const struct ring *ring,
                                          void *scratch)
{
    /* Acquire: the kernel writes a record before it moves the head. */
    uint64_t head =
        __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->control->data_tail;
    size_t start = tail & (ring->bytes - 1);
    size_t room = ring->bytes - start;
    const struct perf_event_header *record = (void *)(ring->data + start);

    if (head == tail || record->size < sizeof(*record) ||
        record->size > head - tail)
        return NULL;
    if (record->size <= room)
        return record;
    memcpy(scratch, record, room);
    memcpy((char *)scratch + room, ring->data, record->size - room);
    return scratch;
}

void ring_consume(struct ring *ring, const struct perf_event_header *record)
{
    __atomic_store_n(&ring->control->data_tail,
                     ring->control->data_tail + record->size, __ATOMIC_RELEASE);
}
