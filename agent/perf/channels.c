/* channels.c - events that are opened for sampling, and write into rings. */
#include "agent/perf/channels.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "agent/perf/records.h"
#include "common/base/clock.h"
#include "common/base/file.h"

/* A record's size has 16 bits. */
#define MOST_STACK_BYTES ((size_t)63 << 10)
#define LEAST_SAMPLES_PER_RING 8

size_t channels_stack_bytes(size_t ring_bytes)
{
    size_t bytes = ring_bytes / LEAST_SAMPLES_PER_RING;

    return bytes < MOST_STACK_BYTES ? bytes : MOST_STACK_BYTES;
}

/* The kernel refuses more than a limit, which it may have lowered itself. */
static uint64_t permitted_rate_hz(uint64_t rate_hz)
{
    char text[32] = "";
    uint64_t most_hz;

    file_read_text(text, sizeof(text),
                   "/proc/sys/kernel/perf_event_max_sample_rate");
    most_hz = strtoull(text, NULL, 10);
    return most_hz > 0 && most_hz < rate_hz ? most_hz : rate_hz;
}

static bool any_open(const struct channels *channels)
{
    ARRAY_EACH (channel, &channels->list)
        if (channel->is_open)
            return true;
    return false;
}

static struct perf_event_attr attributes(const struct channels *channels,
                                         struct channel *channel)
{
    const struct event *event = channel->event;
    struct perf_event_attr attr = event_attributes(event);
    uint64_t rate_hz = permitted_rate_hz(
        event->rate_hz ? event->rate_hz : (uint64_t)channels->rate_hz);

    channel->period = event->period;
    if (!channel->period && event_is_clock(event))
        channel->period = clock_off_beat_ns(NS_PER_S / (int64_t)rate_hz);
    attr.freq = !channel->period;
    attr.sample_period = attr.freq ? rate_hz : channel->period;
    attr.precise_ip = event->precision;
    attr.inherit = channels->reach != REACH_NODE;
    attr.exclude_idle = channels->reach == REACH_NODE && event_is_clock(event);
    attr.disabled = attr.enable_on_exec = channels->reach == REACH_HELD;
    if (!any_open(channels))
        attr.mmap = attr.comm = attr.comm_exec = attr.task = 1;
    return attr;
}

static int open_one(struct channels *channels, struct channel *channel,
                    struct perf_event_attr *attr, pid_t tid,
                    const struct ring *ring)
{
    struct opened opened = {.channel = channel - channels->list.items};
    struct refusal refusal;

    records_request(attr, channels_stack_bytes(ring->bytes));
    opened.fd = event_open(channel->event, attr, tid, ring->cpu, -1, &refusal);
    if (opened.fd < 0) {
        /* Threads come and go. */
        if (refusal.code != ESRCH || !channel->is_open)
            channel->refusal = refusal;
        return refusal.code == ESRCH ? 0 : -1;
    }
    if (ioctl(opened.fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0 ||
        ioctl(opened.fd, PERF_EVENT_IOC_ID, &opened.id) < 0 ||
        !ARRAY_PUSH(&channels->opened)) {
        channel->refusal = (struct refusal){.status = COUNTER_NOT_SUPPORTED};
        snprintf(channel->refusal.why, sizeof(channel->refusal.why),
                 "its samples cannot be collected: %s", strerror(errno));
        close(opened.fd);
        return -1;
    }
    channels->opened.items[channels->opened.count - 1] = opened;
    channel->is_open = true;
    if (channel->refusal.code == ESRCH)
        channel->refusal = (struct refusal){0};
    return 0;
}

struct channel *channels_add(struct channels *channels,
                             const struct event *event)
{
    struct channel *channel = ARRAY_PUSH(&channels->list);
    struct perf_event_attr attr;

    if (!channel)
        return NULL;
    channel->event = event;
    attr = attributes(channels, channel);
    /* It goes on after a refusal: another CPU may be of another kind, and
     * another process this user's.
     */
    ARRAY_EACH (tid, &channels->tids)
        ARRAY_EACH (ring, &channels->rings.list)
            if (open_one(channels, channel, &attr, *tid, ring) < 0 &&
                channel->refusal.status == COUNTER_NOT_PERMITTED)
                break;
    channel->user_only = attr.exclude_kernel && !event->modes;
    return channel;
}

static int compare_id(const void *id, const void *opened)
{
    uint64_t wanted = *(const uint64_t *)id;
    uint64_t found = ((const struct opened *)opened)->id;

    return (wanted > found) - (wanted < found);
}

const struct channel *channels_find(const struct channels *channels,
                                    uint64_t id)
{
    const struct opened *opened =
        channels->opened.count == 0
            ? NULL
            : bsearch(&id, channels->opened.items, channels->opened.count,
                      sizeof(*opened), compare_id);

    return opened ? &channels->list.items[opened->channel] : NULL;
}

void channels_stop(struct channels *channels)
{
    ARRAY_EACH (opened, &channels->opened) {
        if (opened->fd >= 0)
            close(opened->fd);
        opened->fd = -1;
    }
}

void channels_clear(struct channels *channels)
{
    channels_stop(channels);
    rings_close(&channels->rings);
    ARRAY_CLEAR(&channels->tids);
    ARRAY_CLEAR(&channels->list);
    ARRAY_CLEAR(&channels->opened);
}
