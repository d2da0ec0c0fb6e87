/* recorder.c - the window, the clock and the threads. */
#include "plugins/mpi/recorder/recorder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plugins/mpi/recorder/keeper.h"
#include "plugins/mpi/recorder/peers.h"

#define SPIN_NS 50
#define CALIBRATION_NS (20 * NS_PER_US)
#define CLOCK_SOURCE                                                           \
    "/sys/devices/system/clocksource/clocksource0/current_clocksource"

struct recorder recorder = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static pthread_key_t thread_key;

/* The kernel keeps time by the counter only if it is steady on all CPUs. */
static bool counter_is_stable(void)
{
    char name[32] = "";
    int fd = open(CLOCK_SOURCE, O_RDONLY | O_CLOEXEC);
    bool named = fd >= 0 && read(fd, name, sizeof(name) - 1) > 0;

    if (fd >= 0)
        close(fd);
    return named &&
           (!strcmp(name, "tsc\n") || !strcmp(name, "arch_sys_counter\n"));
}

static struct tick_clock choose_clock(void)
{
    const char *skew = getenv("HPCPROF_TEST_CLOCK");
    struct tick_clock clock = {0};
    char *rest;

    if (!skew) {
        clock.is_counter = counter_is_stable();
        return clock;
    }
    clock.offset_ns = strtoll(skew, &rest, 10);
    if (*rest == ',')
        clock.drift_ppm = (int32_t)strtol(rest + 1, NULL, 10);
    return clock;
}

/* Roughly: the agent measures the rate over the whole run. */
static double measure_ticks_per_ns(void)
{
    struct tick_mark from = ticks_mark(&recorder.clock);
    struct tick_mark to;

    do
        to = ticks_mark(&recorder.clock);
    while (to.ns - from.ns < CALIBRATION_NS);
    return 1 / ticks_length_ns(&recorder.clock, from, to);
}

/* Threads beyond the table's size share its last row. */
static struct section_call *take_slot(void)
{
    uint32_t slot = SECTION_THREADS;

    pthread_mutex_lock(&recorder.lock);
    if (~recorder.open_slots) {
        slot = __builtin_ctz(~recorder.open_slots);
        recorder.open_slots |= UINT32_C(1) << slot;
    }
    pthread_mutex_unlock(&recorder.lock);
    return &recorder.section->open[slot];
}

static void forget_thread(void *state)
{
    struct recorded_thread *thread = state;
    ptrdiff_t slot = thread->open - recorder.section->open;

    pthread_mutex_lock(&recorder.lock);
    thread->open->site = 0;
    recorder.open_slots &= ~(uint32_t)(UINT64_C(1) << slot);
    recorder.inside -= thread->inside;
    pthread_mutex_unlock(&recorder.lock);

    THREAD.state = NULL;
    free(thread->scratch);
    free(thread);
}

struct recorded_thread *recorder_adopt(void)
{
    struct recorded_thread *thread = calloc(1, sizeof(*thread));

    if (!thread)
        return NULL;
    thread->marks = recorder.probe->marks();
    thread->open = take_slot();
    THREAD.state = thread;
    pthread_setspecific(thread_key, thread);
    return thread;
}

void *call_scratch(struct call *call, size_t bytes)
{
    struct recorded_thread *thread = call->thread;

    if (UNLIKELY(bytes > thread->scratch_bytes)) {
        free(thread->scratch);
        thread->scratch = malloc(2 * bytes);
        thread->scratch_bytes = thread->scratch ? 2 * bytes : 0;
    }
    return thread->scratch;
}

bool recorder_start(const struct mpi_host *host, int world_rank, int world_size,
                    bool threaded)
{
    struct mpi_section *section = host->section;

    recorder.section = section;
    recorder.probe = host->probe;
    recorder.threaded = threaded;
    recorder.clock = section->clock = choose_clock();
    recorder.ticks_per_ns = measure_ticks_per_ns();
    /* Some counters advance only every few tens of nanoseconds. */
    recorder.spin_ticks = (int64_t)(SPIN_NS * recorder.ticks_per_ns) + 2;
    if (pthread_key_create(&thread_key, forget_thread) != 0 ||
        !peers_start(world_size))
        return false;
    keeper_start(world_size);

    section->world_rank = world_rank;
    section->world_size = world_size;
    section->origin = ticks_mark(&recorder.clock);
    recorder.delayed =
        section->origin.ns < host->probe->region->measure_from_ns;
    recorder.counting = !recorder.delayed;
    recorder.active = true;
    host->probe->region->mpi_phase = PHASE_WINDOW;
    return true;
}

/* The first call to end after --delay counts from the end of the delay. */
int64_t recorder_check_delay(int64_t start, int64_t end)
{
    int64_t past_ns = clock_now_ns() - recorder.probe->region->measure_from_ns;
    int64_t from = end - (int64_t)(past_ns * recorder.ticks_per_ns);

    if (past_ns < 0)
        return start;
    recorder.delayed = false;
    recorder.counting = !recorder.paused;
    if (start < from)
        start = from < end ? from : end;
    if (recorder.section->counted_until < start)
        recorder.section->counted_until = start;
    return start;
}

static int64_t window_now_ns(void)
{
    int64_t now_ns = clock_now_ns();
    int64_t from_ns = recorder.probe->region->measure_from_ns;

    return now_ns > from_ns ? now_ns : from_ns;
}

void recorder_pause(bool paused)
{
    struct mpi_section *section = recorder.section;
    int64_t since_ns = section->paused_since_ns;

    if (paused == recorder.paused)
        return;
    recorder.paused = paused;
    recorder.counting = !paused && !recorder.delayed;
    section->paused_since_ns = paused ? window_now_ns() : 0;
    if (!paused)
        section->paused_ns += window_now_ns() - since_ns;
    recorder.probe->region->mpi_phase = paused ? PHASE_PAUSED : PHASE_WINDOW;
}

void recorder_close_window(void)
{
    recorder_pause(false);
    recorder.section->window_end_ns = clock_now_ns();
    recorder.probe->region->mpi_phase = PHASE_AFTER;
    recorder.counting = false;
    recorder.delayed = false;
}
