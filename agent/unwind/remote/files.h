/* files.h - the files that processes have mapped, each opened once at most. */
#ifndef HPCPROF_UNWIND_FILES_H
#define HPCPROF_UNWIND_FILES_H

#include <sys/types.h>

#include "agent/unwind/remote/image.h"
#include "common/base/array.h"
#include "common/base/map.h"

struct file {
    UT_hash_handle hh;
    uint32_t id;   /* 1 + its index in files.list */
    bool is_probe; /* whose frames are left out of stacks */
    bool opened;
    struct image image;
    char *path;
    char key[]; /* the path as the kernel gives it */
};

/* A zeroed one is empty. */
struct files {
    struct file *by_key;
    ARRAY(struct file *) list;
};

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    struct file *file; /* NULL for anonymous memory */
};

/* Whether a mapping's name in /proc or in a perf record stands for a file. */
bool files_is_name(const char *name);

/* Find or add, without opening. NULL if memory ran out. */
struct file *files_intern(struct files *files, const char *name);
void files_clear(struct files *files);

/* The image of a file that 'pid' has mapped; empty if it cannot be read. */
const struct image *files_image(const struct mapping *mapping, pid_t pid);

#endif
