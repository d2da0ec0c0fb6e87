/* probe.c - starting the probe in a new program. */
#include "agent/probe/probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/probe/actions.h"
#include "agent/probe/locking.h"
#include "agent/probe/mask.h"
#include "agent/probe/modules.h"
#include "agent/probe/thread.h"
#include "common/base/clock.h"

struct probe probe;

/* Kept, because the application may clear its environment. */
static char region_path[128];

bool probe_is_here(void)
{
    return probe.active && probe.pid == getpid();
}

void probe_notify(enum probe_notice notice)
{
    if (!(atomic_load(&probe.tables->notices) & notice))
        atomic_fetch_or(&probe.tables->notices, notice);
}

void *probe_next(void *_Atomic *slot, const char *name)
{
    if (!*slot)
        *slot = dlsym(RTLD_NEXT, name);
    return *slot;
}

/* The launcher may have gone, and its path may lead to another's file. */
static int open_region(void)
{
    struct stat file;
    uint64_t magic;
    int fd;

    if (stat(region_path, &file) < 0 || !S_ISREG(file.st_mode) ||
        file.st_size < (off_t)REGION_BYTES ||
        (fd = open(region_path, O_RDWR | O_CLOEXEC)) < 0)
        return -1;
    if (pread(fd, &magic, sizeof(magic), 0) == sizeof(magic) &&
        magic == REGION_MAGIC)
        return fd;
    close(fd);
    return -1;
}

void *probe_map(size_t offset, size_t size)
{
    int saved = errno;
    int fd = open_region();
    void *section = NULL;

    if (fd >= 0) {
        section = locking_map(size, MAP_SHARED, fd, (off_t)offset);
        close(fd);
    }
    /* A core dump or a lock would touch every page of the sparse tables. */
    if (section) {
        madvise(section, size, MADV_DONTDUMP);
        locking_exempt(section, size);
    }
    errno = saved;
    return section;
}

static bool attach(void)
{
    const char *path = getenv(REGION_VARIABLE);
    char *base;

    if (!path || strlen(path) >= sizeof(region_path))
        return false;
    memcpy(region_path, path, strlen(path) + 1);
    base = probe_map(0, REGION_PROBE_OFFSET + REGION_PROBE_BYTES);
    if (!base)
        return false;
    probe.region = (struct region *)base;
    probe.tables = (struct probe_tables *)(base + REGION_PROBE_OFFSET);
    probe.pid = getpid();
    if (probe.region->frequency_hz)
        probe.period_ns = NS_PER_S / probe.region->frequency_hz;
    return true;
}

/* AddressSanitizer aborts unless it is the first library or is told not to
 * mind. It asks this function, unless the program has its own.
 */
const char *__asan_default_options(void);
EXPORTED const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* These manage signals and threads themselves. Weak references find them
 * without leaving a message for the application's next dlerror().
 */
extern void __asan_init(void) __attribute__((weak, visibility("default")));
extern void __tsan_init(void) __attribute__((weak, visibility("default")));
extern void __msan_init(void) __attribute__((weak, visibility("default")));

static void start(void)
{
    if (!attach())
        return;
    if (__asan_init || __tsan_init || __msan_init) {
        probe_notify(NOTICE_SANITIZER);
        return;
    }
    if (!modules_start() || !thread_start_program())
        return;
    actions_start();
    probe.active = true;
    thread_adopt_first();
    atomic_fetch_add(&probe.region->probes, 1);
}

bool probe_start(void)
{
    static atomic_flag tried = ATOMIC_FLAG_INIT;
    int saved = errno;

    /* Before libc has started, there is no environment to look in. */
    if (!probe.active && environ && !atomic_flag_test_and_set(&tried))
        start();
    errno = saved;
    return probe.active;
}

__attribute__((constructor)) static void construct(void)
{
    /* Wrappers may be called in signal handlers, where dlsym may not. */
    actions_resolve();
    mask_resolve();
    probe_start();
}
