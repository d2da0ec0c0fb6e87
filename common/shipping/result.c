/* result.c - making a launch's directory, or finding it made by another node.
 *
 * Each decision rests on one operation that the file server makes atomically
 * (rename, symlink), and never on a listing, which may be stale.
 */
#include "common/shipping/result.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/hash.h"
#include "common/model/profile.h"
#include "common/shipping/names.h"
#include "common/shipping/roster.h"

#define MAX_NAMESAKES 100000

enum attempt {
    JOINED,
    TAKEN,
    FAILED
};

static int make_folders(const char *output, char folder[PATH_MAX])
{
    char path[PATH_MAX];

    if (realpath(output, folder))
        return 0;
    if (errno != ENOENT || !output[0])
        return -1;
    snprintf(path, sizeof(path), "%s/", output);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0777) < 0 && errno != EEXIST)
            return -1;
        *slash = '/';
    }
    return realpath(output, folder) ? 0 : -1;
}

/* The directory appears with its roster in it, or a second node would take it
 * for an earlier launch's.
 */
static enum attempt create(const char *folder, const char *directory,
                           const struct identity *identity)
{
    char draft[PATH_MAX];
    int code;

    snprintf(draft, sizeof(draft), "%s/.hpcprof-%016" PRIx64 ".tmp", folder,
             hash_mix((uint64_t)clock_now_ns()) ^ hash_mix(identity->rank) ^
                 (uint64_t)getpid());
    if (mkdir(draft, 0777) < 0)
        return FAILED;
    if (roster_create(draft, identity->key) == 0 &&
        rename(draft, directory) == 0)
        return JOINED;
    code = errno;
    roster_remove(draft, identity->key);
    rmdir(draft);
    errno = code;
    return code == EEXIST || code == ENOTEMPTY || code == ENOTDIR ? TAKEN
                                                                  : FAILED;
}

static enum attempt enter(const char *folder, const char *name,
                          const struct identity *identity,
                          char directory[PATH_MAX])
{
    struct stat status;

    if (snprintf(directory, PATH_MAX, "%s/%s", folder, name) >=
        PATH_MAX - NAME_MAX) {
        errno = ENAMETOOLONG;
        return FAILED;
    }
    if (lstat(directory, &status) < 0) {
        enum attempt attempt = create(folder, directory, identity);

        if (attempt != TAKEN)
            return attempt;
        if (lstat(directory, &status) < 0)
            return TAKEN;
    }
    return S_ISDIR(status.st_mode) &&
                   roster_admit(directory, identity->key, identity->rank)
               ? JOINED
               : TAKEN;
}

static void name_claim(char link[PATH_MAX], const char *folder, uint64_t key)
{
    snprintf(link, PATH_MAX, "%s/.hpcprof-%016" PRIx64, folder, key);
}

/* Claim 'name', or else enter the directory that the launch's first node has
 * claimed. The link is only ever read, never followed.
 */
static bool enter_claimed(struct result *result, const char *folder,
                          const char *name, const struct identity *identity)
{
    char claimed[NAME_MAX + 1] = "";
    char link[PATH_MAX];

    name_claim(link, folder, identity->key);
    result->has_claim = symlink(name, link) == 0;
    return !result->has_claim && readlink(link, claimed, NAME_MAX) > 0 &&
           strncmp(claimed, RESULT_PREFIX, strlen(RESULT_PREFIX)) == 0 &&
           !strchr(claimed, '/') &&
           enter(folder, claimed, identity, result->directory) == JOINED;
}

static int enter_first_free(struct result *result, const char *folder,
                            const char *stem, const struct identity *identity)
{
    enum attempt attempt = TAKEN;

    for (unsigned i = 1; attempt == TAKEN && i <= MAX_NAMESAKES; i++) {
        char name[NAME_MAX + 1];

        snprintf(name, sizeof(name), i > 1 ? "%s-%u" : "%s", stem, i);
        attempt = enter(folder, name, identity, result->directory);
    }
    if (attempt == TAKEN)
        errno = EEXIST;
    return attempt == JOINED ? 0 : -1;
}

int result_open(struct result *result, const char *output, const char *program,
                const struct identity *identity, struct error *err)
{
    char stem[NAME_MAX + 1];
    char folder[PATH_MAX];
    char word[64];

    *result = (struct result){0};
    if (make_folders(output, folder) < 0)
        return error_errno(err, "cannot make a directory in %s", output);
    name_clean(word, sizeof(word), name_of_path(program));
    snprintf(stem, sizeof(stem), RESULT_PREFIX "%s-%s", word, identity->id);
    if ((identity->size != 1 &&
         enter_claimed(result, folder, stem, identity)) ||
        enter_first_free(result, folder, stem, identity) == 0)
        return 0;
    error_errno(err, "cannot make a directory in %s", folder);
    result_settle(result, identity->key);
    result->directory[0] = '\0';
    return -1;
}

void result_settle(struct result *result, uint64_t key)
{
    const char *name = name_of_path(result->directory);
    char folder[PATH_MAX];
    char link[PATH_MAX];

    snprintf(folder, sizeof(folder), "%.*s", (int)(name - result->directory),
             result->directory);
    name_claim(link, folder, key);
    if (folder[0])
        unlink(link);
    result->has_claim = false;
}
