/* roster.c - which ranks have joined a result, and which have ended. */
#include "common/shipping/roster.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/ranklist.h"
#include "common/model/profile.h"

/* Whoever removes this file closes the result. */
#define TOKEN "%s/" RESULT_TOKEN
#define ROSTER "%s/" ROSTER_PREFIX "%016" PRIx64
/* A link to the roster, which cannot be made twice, nor once that is gone. */
#define FLOOR ROSTER ".said"

static int open_roster(const char *directory, uint64_t key, int flags)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), ROSTER, directory, key);
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
}

static int finish(int fd, bool failed)
{
    int code = errno;

    if (close(fd) < 0)
        return -1;
    errno = code;
    return failed ? -1 : 0;
}

static int put_token(const char *directory)
{
    char path[PATH_MAX];
    int fd;

    snprintf(path, sizeof(path), TOKEN, directory);
    fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno == EEXIST ? 0 : -1;
    return close(fd);
}

int roster_create(const char *directory, uint64_t key)
{
    int fd = open_roster(directory, key, O_WRONLY | O_CREAT | O_EXCL);

    return fd < 0 || close(fd) < 0 ? -1 : put_token(directory);
}

bool roster_admit(const char *directory, uint64_t key, uint32_t rank)
{
    int fd = open_roster(directory, key, O_RDONLY);
    uint8_t presence = PRESENCE_UNSEEN;

    return fd >= 0 &&
           finish(fd, file_read_at(fd, &presence, 1, rank) < 0) == 0 &&
           presence == PRESENCE_UNSEEN && put_token(directory) == 0;
}

/* Otherwise an NFS client may write back a whole cached page, and with it old
 * bytes of other nodes.
 */
static int exact_writes(const char *directory)
{
    struct statfs system;

    return statfs(directory, &system) == 0 && system.f_type == NFS_SUPER_MAGIC
               ? O_DSYNC
               : 0;
}

int roster_write(const char *directory, uint64_t key, const struct marks *marks)
{
    const struct mark *list = marks->list.items;
    bool failed = false;
    int fd;

    if (marks->list.count == 0)
        return 0;
    fd = open_roster(directory, key, O_WRONLY | exact_writes(directory));
    if (fd < 0)
        return -1;
    for (size_t i = 0; i < marks->list.count && !failed;) {
        uint32_t first = list[i].rank;
        uint8_t run[512];
        size_t length = 0;

        while (i < marks->list.count && length < sizeof(run) &&
               list[i].rank == first + length)
            run[length++] = list[i++].presence;
        failed = pwrite(fd, run, length, first) != (ssize_t)length;
    }
    return finish(fd, failed);
}

int roster_read(const char *directory, uint64_t key, struct bytes *presences)
{
    int fd = open_roster(directory, key, O_RDONLY);
    uint8_t piece[1 << 15];
    ssize_t got;

    presences->data.count = 0;
    if (fd < 0)
        return -1;
    do {
        got = file_read_at(fd, piece, sizeof(piece), presences->data.count);
        if (got > 0 && bytes_add(presences, piece, (size_t)got) < 0)
            got = -1;
    } while (got == sizeof(piece) && presences->data.count <= RANK_MAX);
    return finish(fd, got < 0);
}

bool roster_is_full(const struct bytes *presences, uint32_t size)
{
    size_t count = presences->data.count;

    return count > 0 && count >= size &&
           !memchr(presences->data.items, PRESENCE_UNSEEN, count);
}

bool roster_take_floor(const char *directory, uint64_t key)
{
    char roster[PATH_MAX];
    char taken[PATH_MAX];

    snprintf(roster, sizeof(roster), ROSTER, directory, key);
    snprintf(taken, sizeof(taken), FLOOR, directory, key);
    return link(roster, taken) == 0 || (errno != EEXIST && errno != ENOENT);
}

bool roster_elect(const char *directory)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), TOKEN, directory);
    return unlink(path) == 0 || errno != ENOENT;
}

void roster_remove(const char *directory, uint64_t key)
{
    char path[PATH_MAX];

    roster_elect(directory);
    snprintf(path, sizeof(path), ROSTER, directory, key);
    unlink(path);
    snprintf(path, sizeof(path), FLOOR, directory, key);
    unlink(path);
}
