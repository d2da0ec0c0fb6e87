/* files.c - the files that processes have mapped, each opened once at most. */
#include "agent/unwind/remote/files.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define PROBE_FILE "libhpcprof-probe.so"
#define DELETED " (deleted)"

bool files_is_name(const char *name)
{
    return (name[0] == '/' && name[1] != '/') || strcmp(name, IMAGE_VDSO) == 0;
}

static size_t path_length(const char *name)
{
    size_t length = strlen(name);
    size_t suffix = strlen(DELETED);

    return length > suffix && strcmp(name + length - suffix, DELETED) == 0
               ? length - suffix
               : length;
}

struct file *files_intern(struct files *files, const char *name)
{
    size_t length = strlen(name);
    struct file **slot;
    struct file *file;

    HASH_FIND(hh, files->by_key, name, length, file);
    if (file)
        return file;
    file = calloc(1, sizeof(*file) + 2 * (length + 1));
    if (!file || !(slot = ARRAY_PUSH(&files->list))) {
        free(file);
        return NULL;
    }
    *slot = file;
    file->id = files->list.count;
    file->path = stpcpy(file->key, name) + 1;
    memcpy(file->path, name, path_length(name));
    file->is_probe = strcmp(basename(file->path), PROBE_FILE) == 0;
    HASH_ADD_KEYPTR(hh, files->by_key, file->key, length, file);
    return file;
}

void files_clear(struct files *files)
{
    HASH_CLEAR(hh, files->by_key);
    ARRAY_EACH (file, &files->list) {
        image_clear(&(*file)->image);
        free(*file);
    }
    ARRAY_CLEAR(&files->list);
}

/* A rebuilt program is still there as /proc/PID/exe. */
static bool open_executable(struct file *file, pid_t pid)
{
    char name[PATH_MAX] = "";
    char link[32];

    snprintf(link, sizeof(link), "/proc/%d/exe", pid);
    return readlink(link, name, sizeof(name) - 1) > 0 &&
           strcmp(name, file->key) == 0 && image_open(&file->image, link);
}

static void open_file(const struct mapping *mapping, pid_t pid)
{
    struct file *file = mapping->file;
    char path[PATH_MAX + 32];

    /* The process may have mounts of its own. */
    snprintf(path, sizeof(path), "/proc/%d/root%s", pid, file->key);
    if (image_open(&file->image, path) || image_open(&file->image, file->key) ||
        open_executable(file, pid))
        return;
    snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
             mapping->start, mapping->end);
    image_open(&file->image, path);
}

const struct image *files_image(const struct mapping *mapping, pid_t pid)
{
    if (!mapping->file->opened)
        open_file(mapping, pid);
    mapping->file->opened = true;
    return &mapping->file->image;
}
