/* pieces.c - the journals that a job left in a directory on this node. */
#include "agent/carrier/pieces.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/model/profile.h"

#define JOURNALS "*" JOURNAL_SUFFIX

int pieces_read_fd(int fd, struct bytes *blocks)
{
    char piece[1 << 16];
    ssize_t got;

    while ((got = read(fd, piece, sizeof(piece))) > 0)
        if (bytes_add(blocks, piece, (size_t)got) < 0)
            return -1;
    return got < 0 ? -1 : 0;
}

/* 'listing' may be NULL. */
static const char *next_match(DIR *listing, const char *pattern)
{
    struct dirent *entry;

    while (listing && (entry = readdir(listing)))
        if (fnmatch(pattern, entry->d_name, 0) == 0)
            return entry->d_name;
    return NULL;
}

/* A cut tail would hide the journal that follows it. */
static void trim(struct bytes *blocks, size_t start)
{
    struct block block;

    while (start < blocks->data.count &&
           block_parse(&block, blocks->data.items + start,
                       blocks->data.count - start, NULL) == BLOCK_OK)
        start += block_size(&block);
    blocks->data.count = start;
}

int pieces_read(const char *directory, struct bytes *blocks, struct error *err)
{
    DIR *listing = opendir(directory);
    const char *name;
    int status = 0;

    while (status == 0 && (name = next_match(listing, JOURNALS))) {
        int fd =
            openat(dirfd(listing), name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        size_t start = blocks->data.count;

        if (fd < 0 || pieces_read_fd(fd, blocks) < 0)
            status = error_errno(err, "cannot read %s/%s", directory, name);
        trim(blocks, start);
        if (fd >= 0)
            close(fd);
    }
    if (listing)
        closedir(listing);
    return status;
}

void pieces_remove(const char *directory)
{
    DIR *listing = opendir(directory);
    const char *name;

    if (!listing)
        return;
    while ((name = next_match(listing, "*")))
        if (name[0] == '.' || fnmatch(JOURNALS, name, 0) == 0)
            unlinkat(dirfd(listing), name, 0);
    closedir(listing);
    rmdir(directory);
}

void pieces_locate(const char *given, char directory[PATH_MAX])
{
    DIR *listing = opendir(given);
    int64_t newest_ns = 0;
    const char *name;

    snprintf(directory, PATH_MAX, "%s", given);
    if (!listing)
        return;
    if (!next_match(listing, JOURNALS))
        rewinddir(listing);
    else
        newest_ns = INT64_MAX;
    while ((name = next_match(listing, "hpcprof-*"))) {
        struct stat status;
        int64_t changed_ns;

        if (fstatat(dirfd(listing), name, &status, 0) < 0 ||
            !S_ISDIR(status.st_mode))
            continue;
        changed_ns = status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec;
        if (changed_ns > newest_ns) {
            newest_ns = changed_ns;
            snprintf(directory, PATH_MAX, "%s/%s", given, name);
        }
    }
    closedir(listing);
}
