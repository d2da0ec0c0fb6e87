/* locking.c - keeping the probe's memory out of the application's mlockall. */
#include "agent/probe/locking.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "agent/probe/probe.h"

/* The probe's section and a plugin's, with room to spare. */
#define MAX_EXEMPT 4

struct range {
    uintptr_t start;
    uintptr_t end;
};

static struct range exempt[MAX_EXEMPT];
static _Atomic unsigned exempt_count;
static _Atomic bool locks_future;

/* A new mapping is born locked, but one that grows stays as it is. */
static void *map_by_growing(size_t size, int flags, int fd, off_t offset)
{
    size_t page = getauxval(AT_PAGESZ);
    void *seed = mmap(NULL, page, PROT_READ | PROT_WRITE, flags, fd, offset);
    void *grown;

    if (seed == MAP_FAILED)
        return MAP_FAILED;
    munlock(seed, page);
    grown = mremap(seed, page, size, MREMAP_MAYMOVE);
    if (grown == MAP_FAILED)
        munmap(seed, page);
    return grown;
}

void *locking_map(size_t size, int flags, int fd, off_t offset)
{
    void *start = locks_future ? map_by_growing(size, flags, fd, offset)
                               : mmap(NULL, size, PROT_READ | PROT_WRITE, flags,
                                      fd, offset);

    return start == MAP_FAILED ? NULL : start;
}

void locking_exempt(void *start, size_t size)
{
    unsigned slot = atomic_fetch_add(&exempt_count, 1);

    if (slot < MAX_EXEMPT)
        exempt[slot] = (struct range){.start = (uintptr_t)start,
                                      .end = (uintptr_t)start + size};
}

static bool is_exempt(struct range range)
{
    for (size_t i = 0; i < MAX_EXEMPT; i++)
        if (range.start >= exempt[i].start && range.start < exempt[i].end)
            return true;
    return false;
}

static bool next_range(FILE *maps, struct range *range)
{
    char text[2][17];

    if (fscanf(maps, " %16[^-]-%16s%*[^\n]", text[0], text[1]) != 2)
        return false;
    range->start = strtoull(text[0], NULL, 16);
    range->end = strtoull(text[1], NULL, 16);
    return true;
}

/* The kernel's own test, on the address space without the exempt mappings. */
static bool fits_limit(FILE *maps)
{
    struct rlimit limit;
    struct range range;
    size_t bytes = 0;

    while (next_range(maps, &range))
        bytes += is_exempt(range) ? 0 : range.end - range.start;
    rewind(maps);
    return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && bytes <= limit.rlim_cur;
}

static int lock_truly(int flags)
{
    static void *_Atomic slot;
    __typeof__(mlockall) *next = probe_next(&slot, "mlockall");

    return next(flags);
}

/* The first call fills no page, and asks whether all may be locked. Like the
 * kernel, the loop passes over what cannot be filled, such as guard pages.
 */
static bool lock_singly(FILE *maps, int flags)
{
    struct range range;

    if (lock_truly(flags | MCL_ONFAULT) < 0) {
        if (errno != ENOMEM || !fits_limit(maps))
            return false;
        /* Nothing else cancels an earlier MCL_FUTURE. */
        if (locks_future && !(flags & MCL_FUTURE))
            munlockall();
    }
    if (flags & MCL_FUTURE)
        lock_truly(flags & ~MCL_CURRENT);
    while (next_range(maps, &range)) {
        void *start = (void *)range.start;

        if (is_exempt(range))
            munlock(start, range.end - range.start);
        else
            mlock2(start, range.end - range.start,
                   flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
    }
    return true;
}

EXPORTED int mlockall(int flags)
{
    int saved = errno;
    FILE *maps = flags & MCL_CURRENT && probe_is_here()
                     ? fopen("/proc/thread-self/maps", "rce")
                     : NULL;
    bool done = maps && lock_singly(maps, flags);

    if (maps)
        fclose(maps);
    errno = saved;
    if (!done && lock_truly(flags) < 0)
        return -1;
    locks_future = flags & MCL_FUTURE;
    return 0;
}
