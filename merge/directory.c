/* directory.c - finding results, and the journals in one. */
#include "merge/directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "merge/analysis/code.h"
#include "merge/analysis/tally.h"

int directory_join(const char *directory, const char *name, char path[PATH_MAX],
                   struct error *err)
{
    const char *slash = strcmp(directory, "/") == 0 ? "" : "/";
    int length =
        strcmp(directory, ".") == 0
            ? snprintf(path, PATH_MAX, "%s", name)
            : snprintf(path, PATH_MAX, "%s%s%s", directory, slash, name);

    return length < PATH_MAX ? 0
                             : error_set(err, "a path is too long: %s", path);
}

static bool is_journal(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot && strcmp(dot, JOURNAL_SUFFIX) == 0;
}

enum content {
    CONTENT_OTHER,
    CONTENT_NOTHING, /* as before a job's first checkpoint */
    CONTENT_RESULT,
};

static enum content look_into(const char *directory)
{
    DIR *listing = opendir(directory);
    enum content content = listing ? CONTENT_NOTHING : CONTENT_OTHER;
    const struct dirent *entry;

    while (listing && content != CONTENT_RESULT && (entry = readdir(listing)))
        if (strcmp(entry->d_name, RESULT_PROFILE) == 0 ||
            is_journal(entry->d_name))
            content = CONTENT_RESULT;
        else if (entry->d_name[0] != '.')
            content = CONTENT_OTHER;
    if (listing)
        closedir(listing);
    return content;
}

static bool is_later(const struct timespec *a, const struct timespec *b)
{
    return a->tv_sec != b->tv_sec ? a->tv_sec > b->tv_sec
                                  : a->tv_nsec > b->tv_nsec;
}

/* An empty result counts, lest an older job be taken for the one just run. One
 * that was renamed is known by its profile, as other directories may be huge.
 */
static bool is_result(const char *directory)
{
    char profile[PATH_MAX];

    if (strncmp(code_file_name(directory), RESULT_PREFIX,
                strlen(RESULT_PREFIX)) == 0)
        return look_into(directory) != CONTENT_OTHER;
    return directory_join(directory, RESULT_PROFILE, profile, NULL) == 0 &&
           access(profile, F_OK) == 0;
}

static int find_newest(const char *folder, char found[PATH_MAX],
                       struct error *err)
{
    DIR *listing = opendir(folder);
    struct timespec newest = {.tv_sec = -1};
    const struct dirent *entry;

    if (!listing)
        return error_errno(err, "cannot read %s", folder);
    while ((entry = readdir(listing))) {
        char path[PATH_MAX];
        struct stat status;

        if (entry->d_name[0] != '.' &&
            directory_join(folder, entry->d_name, path, NULL) == 0 &&
            stat(path, &status) == 0 && is_later(&status.st_mtim, &newest) &&
            S_ISDIR(status.st_mode) && is_result(path)) {
            newest = status.st_mtim;
            memcpy(found, path, PATH_MAX);
        }
    }
    closedir(listing);
    if (newest.tv_sec >= 0 || is_result(folder))
        return 0;
    return error_set(err, "%s is no result of hpcprof, and holds none",
                     strcmp(folder, ".") == 0 ? "this directory" : folder);
}

int directory_resolve(const char *named, char found[PATH_MAX],
                      struct error *err)
{
    size_t length = strlen(named);
    char folder[PATH_MAX];
    struct stat status;

    if (stat(named, &status) < 0)
        return error_errno(err, "cannot read %s", named);
    if (!S_ISDIR(status.st_mode)) {
        if (strcmp(code_file_name(named), RESULT_PROFILE) != 0)
            return error_set(err,
                             "%s is no result of hpcprof: name the "
                             "directory that holds " RESULT_PROFILE,
                             named);
        length -= strlen(RESULT_PROFILE);
    }
    while (length > 1 && named[length - 1] == '/')
        length--;
    snprintf(folder, PATH_MAX, "%.*s", length ? (int)length : 1,
             length ? named : ".");
    memcpy(found, folder, PATH_MAX);
    return look_into(folder) == CONTENT_RESULT
               ? 0
               : find_newest(folder, found, err);
}

void directory_tidy(const char *directory)
{
    DIR *listing = opendir(directory);
    const struct dirent *entry;

    if (!listing)
        return;
    while ((entry = readdir(listing)))
        if (strcmp(entry->d_name, RESULT_TOKEN) == 0 ||
            fnmatch(ROSTER_PREFIX "*", entry->d_name, 0) == 0 ||
            fnmatch("*" JOURNAL_SUFFIX ".*.tmp", entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int add_journal(struct journals *journals, const char *directory,
                       const char *name, struct error *err)
{
    char path[PATH_MAX];
    char **added;

    if (directory_join(directory, name, path, err) < 0)
        return -1;
    added = ARRAY_PUSH(&journals->paths);
    if (!added || text_set(added, path) < 0)
        return error_set(err, "out of memory listing %s", directory);
    return 0;
}

int journals_list(struct journals *journals, const char *directory,
                  struct error *err)
{
    DIR *listing = opendir(directory);
    const struct dirent *entry;
    int status = 0;

    *journals = (struct journals){0};
    if (!listing)
        return error_errno(err, "cannot read %s", directory);
    while (status == 0 && (entry = readdir(listing)))
        if (is_journal(entry->d_name))
            status = add_journal(journals, directory, entry->d_name, err);
    closedir(listing);
    if (status == 0)
        SORT(&journals->paths, by_path);
    return status;
}

void journals_clear(struct journals *journals)
{
    ARRAY_EACH (path, &journals->paths)
        free(*path);
    ARRAY_CLEAR(&journals->paths);
}

uint64_t journals_stamp(const struct journals *journals)
{
    uint64_t stamp = 0;

    ARRAY_EACH (path, &journals->paths) {
        /* Only opening a file makes NFS fetch its attributes again. */
        int fd = open(*path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        const char *name = code_file_name(*path);
        struct stat status = {0};

        if (fd >= 0) {
            fstat(fd, &status);
            close(fd);
        }
        stamp = hash_mix(stamp ^ hash_bytes(name, strlen(name)));
        stamp = hash_mix(stamp ^ (uint64_t)status.st_size);
        stamp = hash_mix(stamp ^ (uint64_t)status.st_mtim.tv_sec);
        stamp = hash_mix(stamp ^ (uint64_t)status.st_mtim.tv_nsec);
    }
    return stamp;
}
