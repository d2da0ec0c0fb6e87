/* tally.c - one event, counted by the kernel's perf interface. */
#include "agent/counters/tally.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

int tally_add(struct tally *tally, pid_t tid, bool held, int group_fd)
{
    struct perf_event_attr attr = event_attributes(tally->event);
    int *slot;
    int fd;

    if (tally->refusal.why[0] && tally->refusal.code != ESRCH)
        return -1;
    attr.inherit = 1;
    attr.disabled = attr.enable_on_exec = held && group_fd < 0;
    attr.read_format =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    fd = event_open(tally->event, &attr, tid, -1, group_fd, &tally->refusal);
    if (fd < 0) {
        if (tally->refusal.code != ESRCH)
            tally_close(tally);
        return -1;
    }
    slot = ARRAY_PUSH(&tally->fds);
    if (!slot) {
        close(fd);
        tally_close(tally);
        snprintf(tally->refusal.why, sizeof(tally->refusal.why),
                 "memory ran out");
        return -1;
    }
    /* The clocks run in the kernel whatever is excluded. */
    tally->user_only = attr.exclude_kernel && !tally->event->modes &&
                       !event_is_clock(tally->event);
    *slot = fd;
    return fd;
}

static struct reading read_all(const struct tally *tally)
{
    struct reading sum = {0};

    ARRAY_EACH (fd, &tally->fds) {
        struct reading one;

        /* A pinned event that lost its counter reads as the end of a file. */
        if (read(*fd, &one, sizeof(one)) != sizeof(one))
            return (struct reading){.enabled_ns = UINT64_MAX};
        sum.value += one.value;
        sum.enabled_ns += one.enabled_ns;
        sum.running_ns += one.running_ns;
    }
    return sum;
}

void tally_restart(struct tally *tally)
{
    tally->base = read_all(tally);
}

struct reading tally_read(const struct tally *tally)
{
    struct reading now = read_all(tally);

    if (now.enabled_ns == UINT64_MAX)
        return now;
    now.value -= tally->base.value;
    now.enabled_ns -= tally->base.enabled_ns;
    now.running_ns -= tally->base.running_ns;
    return now;
}

void tally_close(struct tally *tally)
{
    ARRAY_EACH (fd, &tally->fds)
        close(*fd);
    ARRAY_CLEAR(&tally->fds);
}

void reading_scale(struct reading reading, struct counter *counter)
{
    /* Both times stand still while the process sleeps: then 0 is the truth. */
    if (reading.running_ns >= reading.enabled_ns) {
        counter->status = COUNTER_COUNTED;
        counter->coverage = 1;
        counter->value = (double)reading.value;
    } else if (reading.running_ns == 0) {
        counter->status = COUNTER_NOT_COUNTED;
        counter->coverage = 0;
        counter->value = NAN;
    } else {
        counter->status = COUNTER_SCALED;
        counter->coverage =
            (double)reading.running_ns / (double)reading.enabled_ns;
        counter->value = round((double)reading.value / counter->coverage);
    }
}
