/* io.c - the bytes and calls of a rank's reads and writes. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/array.h"
#include "common/base/file.h"
#include "common/plugin/hpcprof_plugin.h"

static const struct row {
    const char *key;
    const char *counter;
    const char *unit;
} rows[] = {
    {"rchar:", "read-bytes", "bytes"},
    {"wchar:", "write-bytes", "bytes"},
    {"syscr:", "read-calls", "count"},
    {"syscw:", "write-calls", "count"},
    {"\nread_bytes:", "storage-read-bytes", "bytes"},
    {"\nwrite_bytes:", "storage-write-bytes", "bytes"},
};

struct io {
    /* The application's file. Only root may open a zombie's, so it is kept. */
    int fd;
    uint64_t totals[COUNT_OF(rows)];
};

static int io_probe(struct hpcprof_call *call)
{
    char text[16];

    if (file_read_text(text, sizeof(text), "%s/proc/self/io", call->root) > 0)
        return 0;
    snprintf(call->why, sizeof(call->why), "this kernel has no /proc/PID/io");
    return -1;
}

static void *io_create(struct hpcprof_call *call)
{
    struct io *io = calloc(1, sizeof(*io));

    if (io)
        io->fd = -1;
    else
        snprintf(call->why, sizeof(call->why), "out of memory");
    return io;
}

static void io_destroy(void *state)
{
    struct io *io = state;

    if (io->fd >= 0)
        close(io->fd);
    free(io);
}

static void add_up(const char *text, uint64_t *sums)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *line = strstr(text, rows[i].key);

        if (line)
            sums[i] += strtoull(line + strlen(rows[i].key), NULL, 10);
    }
}

static int read_application(struct io *io, struct hpcprof_call *call,
                            uint64_t *sums)
{
    char text[PATH_MAX];
    ssize_t length = -1;

    if (io->fd < 0) {
        snprintf(text, sizeof(text), "%s/proc/%d/io", call->root,
                 call->pids[0]);
        io->fd = open(text, O_RDONLY | O_CLOEXEC);
    }
    if (io->fd >= 0)
        length = pread(io->fd, text, sizeof(text) - 1, 0);
    if (length < 0 && errno != ESRCH) {
        snprintf(call->why, sizeof(call->why),
                 "cannot read the program's io file in /proc: %s",
                 strerror(errno));
        return -1;
    }
    text[length < 0 ? 0 : length] = '\0';
    add_up(text, sums);
    return 0;
}

static int io_read(void *state, struct hpcprof_call *call)
{
    struct io *io = state;
    uint64_t sums[COUNT_OF(rows)] = {0};
    char text[512];

    if (read_application(io, call, sums) < 0)
        return -1;
    for (size_t i = 1; i < call->pid_count; i++)
        if (file_read_text(text, sizeof(text), "%s/proc/%d/io", call->root,
                           call->pids[i]) > 0)
            add_up(text, sums);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        /* An ended child's part is missing until its parent has reaped it. */
        if (sums[i] > io->totals[i])
            io->totals[i] = sums[i];
        call->total(call, rows[i].counter, rows[i].unit, io->totals[i]);
    }
    return 0;
}

HPCPROF_PLUGIN_EXPORT const struct hpcprof_plugin hpcprof_plugin_io = {
    .abi = HPCPROF_PLUGIN_ABI,
    .scope = HPCPROF_SCOPE_RANK,
    .name = "io",
    .description = "bytes and calls of reads and writes",
    .probe = io_probe,
    .create = io_create,
    .destroy = io_destroy,
    .read = io_read,
};
