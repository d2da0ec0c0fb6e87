/* program.c - finding the application's file, and what kind of program it is.
 *
 * The launcher links libc alone, so it reads the few ELF headers itself.
 */
#include "launcher/program.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/array.h"
#include "common/base/file.h"
#include "common/shipping/names.h"
#include "launcher/refusal.h"

#define MAX_SEGMENTS 64
#define MAX_DYNAMIC 256

/* Of hpcprof itself; the linker defines it. */
extern const Elf64_Ehdr __ehdr_start;

struct image {
    int fd;
    Elf64_Phdr segments[MAX_SEGMENTS];
    size_t count;
};

static bool is_executable(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           access(path, X_OK) == 0;
}

int program_find(const char *name, char path[PATH_MAX])
{
    const char *folders = getenv("PATH");

    if (strchr(name, '/')) {
        snprintf(path, PATH_MAX, "%s", name);
        return is_executable(path) ? 0 : -1;
    }
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int length = (int)strcspn(at, ":");

        snprintf(path, PATH_MAX, "%.*s%s/%s", length, at, length ? "" : ".",
                 name);
        if (is_executable(path))
            return 0;
        at += length;
        if (!*at)
            return -1;
    }
}

int program_explain(const char *name, int code, struct error *err)
{
    char path[PATH_MAX];

    errno = code;
    if (code != ENOENT) {
        error_errno(err, "cannot execute %s", name);
        return EXIT_CANNOT_EXECUTE;
    }
    if (program_find(name, path) == 0)
        error_set(err, "cannot execute %s: its interpreter was not found",
                  name);
    else if (!strchr(name, '/') && is_executable(name))
        error_set(err, "%s: command not found; did you mean ./%s?", name, name);
    else
        error_set(err, "%s: command not found", name);
    return EXIT_NOT_FOUND;
}

static const Elf64_Phdr *find_segment(const struct image *image, uint32_t type)
{
    for (size_t i = 0; i < image->count; i++)
        if (image->segments[i].p_type == type)
            return &image->segments[i];
    return NULL;
}

static bool text_has(const struct image *image, uint64_t address,
                     const char *part)
{
    char text[256] = "";

    for (size_t i = 0; i < image->count; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        uint64_t inside = address - segment->p_vaddr;

        if (segment->p_type == PT_LOAD && inside < segment->p_filesz)
            file_read_at(image->fd, text, sizeof(text) - 1,
                         (off_t)(segment->p_offset + inside));
    }
    return strstr(text, part) != NULL;
}

static bool needs_sanitizer(const struct image *image)
{
    static const char *const runtimes[] = {"libasan.", "libtsan.", "libhwasan.",
                                           "libclang_rt."};
    const Elf64_Phdr *segment = find_segment(image, PT_DYNAMIC);
    Elf64_Dyn entries[MAX_DYNAMIC + 1] = {0};
    uint64_t strings = 0;

    if (!segment ||
        file_read_at(image->fd, entries, MAX_DYNAMIC * sizeof(*entries),
                     (off_t)segment->p_offset) < 0)
        return false;
    for (const Elf64_Dyn *entry = entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
    /* A sanitizer's runtime insists on coming first. */
    for (size_t i = 0; entries[0].d_tag == DT_NEEDED && i < COUNT_OF(runtimes);
         i++)
        if (text_has(image, strings + entries[0].d_un.d_val, runtimes[i]))
            return true;
    return false;
}

static enum program_kind inspect_elf(int fd)
{
    struct image image = {.fd = fd};
    const Elf64_Phdr *interpreter;
    Elf64_Ehdr header;

    if (file_read_at(fd, &header, sizeof(header), 0) != sizeof(header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return PROGRAM_ORDINARY;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_machine != __ehdr_start.e_machine)
        return PROGRAM_FOREIGN;
    image.count = header.e_phnum;
    if (image.count > MAX_SEGMENTS ||
        file_read_at(fd, image.segments, image.count * sizeof(Elf64_Phdr),
                     (off_t)header.e_phoff) < 0)
        return PROGRAM_ORDINARY;
    interpreter = find_segment(&image, PT_INTERP);
    if (!interpreter)
        return PROGRAM_STATIC;
    if (text_has(&image, interpreter->p_vaddr, "ld-musl"))
        return PROGRAM_FOREIGN;
    return needs_sanitizer(&image) ? PROGRAM_SANITIZED : PROGRAM_ORDINARY;
}

static bool is_container_runtime(const char *name)
{
    static const char *const runtimes[] = {
        "apptainer",  "singularity", "docker", "podman",
        "podman-hpc", "shifter",     "ch-run", "enroot",
        "sarus",      "udocker",     "nerdctl"};

    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (strcmp(name, runtimes[i]) == 0)
            return true;
    return false;
}

static bool changes_user(const struct stat *status)
{
    return ((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
           ((status->st_mode & S_ISGID) && status->st_gid != getgid());
}

enum program_kind program_inspect(const char *path)
{
    const char *name = name_of_path(path);
    const char *extension = strrchr(name, '.');
    enum program_kind kind;
    struct stat status;
    int fd;

    if (is_container_runtime(name) ||
        (extension && strcmp(extension, ".sif") == 0))
        return PROGRAM_CONTAINER;
    if (stat(path, &status) == 0 && changes_user(&status))
        return PROGRAM_PRIVILEGED;
    /* The dynamic loader has no interpreter, but heeds LD_PRELOAD. */
    if (strncmp(name, "ld-linux", strlen("ld-linux")) == 0)
        return PROGRAM_ORDINARY;
    fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return PROGRAM_ORDINARY;
    kind = inspect_elf(fd);
    close(fd);
    return kind;
}
