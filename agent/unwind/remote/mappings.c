/* mappings.c - where one process has code. */
#include "agent/unwind/remote/mappings.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/clock.h"

/* Reading takes one part in so many of the time, at most. The credit serves the
 * bursts in which programs load libraries.
 */
#define THRIFT 500
#define IDLE_THRIFT 10000
#define CREDIT_NS (20 * NS_PER_MS)

/* The index of the first mapping that ends after 'address'. */
static size_t first_after(const struct mappings *mappings, uint64_t address)
{
    size_t low = 0;
    size_t high = mappings->list.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (mappings->list.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct mapping *mappings_find(const struct mappings *mappings,
                                    uint64_t address)
{
    size_t i = first_after(mappings, address);

    return i < mappings->list.count && mappings->list.items[i].start <= address
               ? &mappings->list.items[i]
               : NULL;
}

/* What is left of partly overlapped neighbours stays, as it does in the kernel
 * when a program patches one page of its code.
 */
int mappings_add(struct mappings *mappings, const struct mapping *mapping)
{
    size_t count = mappings->list.count;
    size_t first = first_after(mappings, mapping->start);
    size_t last = first;
    struct mapping pieces[3];
    struct mapping *items;
    size_t n = 0;

    if (mapping->end <= mapping->start)
        return 0;
    if (!ARRAY_GROW(&mappings->list, 2))
        return -1;
    items = mappings->list.items;
    while (last < count && items[last].start < mapping->end)
        last++;
    if (last > first && items[first].start < mapping->start) {
        pieces[n] = items[first];
        pieces[n++].end = mapping->start;
    }
    pieces[n++] = *mapping;
    if (last > first && items[last - 1].end > mapping->end) {
        pieces[n] = items[last - 1];
        pieces[n].offset += mapping->end - pieces[n].start;
        pieces[n++].start = mapping->end;
    }
    if (first + n != last)
        memmove(items + first + n, items + last,
                (count - last) * sizeof(*items));
    memcpy(items + first, pieces, n * sizeof(*items));
    mappings->list.count = count - (last - first) + n;
    return 0;
}

/* A line reads "START-END rwxp OFFSET DEVICE INODE NAME". Most are not code,
 * and are dropped before any number is converted.
 */
static void add_line(struct mappings *mappings, struct files *files, char *line)
{
    const char *access = strchr(line, ' ');
    struct mapping mapping = {0};
    int name = 0;

    if (!access || strnlen(access, 5) < 5 || access[3] != 'x' ||
        sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %*s %n",
               &mapping.start, &mapping.end, &mapping.offset, &name) != 3)
        return;
    line[strcspn(line, "\n")] = '\0';
    if (files_is_name(line + name))
        mapping.file = files_intern(files, line + name);
    mappings_add(mappings, &mapping);
}

/* False if the thread has ended, and so lists nothing. */
static bool add_list(struct mappings *mappings, pid_t tid, struct files *files)
{
    bool listed = false;
    char *line = NULL;
    size_t size = 0;
    char path[32];
    FILE *maps;

    snprintf(path, sizeof(path), "/proc/%d/maps", tid);
    maps = fopen(path, "re");
    if (!maps)
        return false;
    for (; getline(&line, &size, maps) > 0; listed = true)
        add_line(mappings, files, line);
    free(line);
    fclose(maps);
    return listed;
}

bool mappings_are_old(const struct mappings *mappings)
{
    return clock_now_ns() - mappings->read_ns > IDLE_THRIFT * mappings->cost_ns;
}

bool mappings_refresh(struct mappings *mappings, pid_t pid, pid_t tid,
                      struct files *files)
{
    int64_t now_ns = clock_now_ns();
    int64_t start_ns;

    if (mappings->paid_ns - now_ns > THRIFT * CREDIT_NS)
        return false;
    start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!add_list(mappings, pid, files) && tid != pid)
        add_list(mappings, tid, files);
    mappings->read_ns = clock_now_ns();
    mappings->cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    if (mappings->paid_ns < now_ns)
        mappings->paid_ns = now_ns;
    mappings->paid_ns += THRIFT * mappings->cost_ns;
    return true;
}
