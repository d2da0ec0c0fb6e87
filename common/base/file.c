/* file.c - whole reads and writes that survive interruptions. */
#include "common/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/hash.h"

int file_write_all(int fd, const void *data, size_t size)
{
    const char *next = data;

    while (size > 0) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, next, size));

        if (written < 0)
            return -1;
        next += written;
        size -= (size_t)written;
    }
    return 0;
}

ssize_t file_read_at(int fd, void *data, size_t size, off_t offset)
{
    size_t done = 0;

    while (done < size) {
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(fd, (char *)data + done, size - done, offset + (off_t)done));

        if (got < 0)
            return -1;
        if (got == 0)
            break;
        done += (size_t)got;
    }
    return (ssize_t)done;
}

ssize_t file_read_text(char *text, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list args;
    ssize_t length;
    int saved;
    int fd;

    va_start(args, path_format);
    vsnprintf(path, sizeof(path), path_format, args);
    va_end(args);
    text[0] = '\0';
    fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    length = file_read_at(fd, text, size - 1, 0);
    saved = errno;
    close(fd);
    errno = saved;
    text[length < 0 ? 0 : length] = '\0';
    return length;
}

int draft_open(struct draft *draft, const char *path, struct error *err)
{
    /* Process ids repeat among the nodes that share a directory. */
    uint64_t unique =
        hash_mix((uint64_t)clock_now_ns() ^ ((uint64_t)getpid() << 40));

    draft->stream = NULL;
    snprintf(draft->path, sizeof(draft->path), "%s", path);
    if (snprintf(draft->temporary, sizeof(draft->temporary),
                 "%s.%016" PRIx64 ".tmp", path, unique) >= PATH_MAX)
        return error_set(err, "the path %s is too long", path);
    draft->stream = fopen(draft->temporary, "wxe");
    if (!draft->stream)
        return error_errno(err, "cannot write %s", path);
    return 0;
}

int draft_commit(struct draft *draft, struct error *err)
{
    bool failed = ferror(draft->stream) != 0;

    failed |= fclose(draft->stream) != 0;
    draft->stream = NULL;
    if (!failed && rename(draft->temporary, draft->path) == 0)
        return 0;
    error_errno(err, "cannot write %s", draft->path);
    unlink(draft->temporary);
    return -1;
}

void draft_discard(struct draft *draft)
{
    int saved = errno;

    if (!draft->stream)
        return;
    fclose(draft->stream);
    draft->stream = NULL;
    unlink(draft->temporary);
    errno = saved;
}
