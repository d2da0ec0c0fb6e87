/* elf_files.c - a module's ELF file, and any separate debug file. */
#include "agent/symbols/elf_files.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"
#define BUILD_ID_CHARS 65

static Elf *open_elf(const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf *elf;

    if (fd < 0) {
        error_errno(err, "it cannot be opened");
        return NULL;
    }
    elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) < 0) {
        error_set(err, "it is not an ELF file");
        elf_end(elf);
        elf = NULL;
    }
    close(fd);
    return elf;
}

/* All processes of a node have the same vdso, so ours will do. */
static Elf *open_vdso(struct elf_files *files, struct error *err)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    size_t size =
        header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize
               : 0;

    files->copy = size ? malloc(size) : NULL;
    error_set(err, "this process has none to read");
    if (!files->copy)
        return NULL;
    memcpy(files->copy, header, size);
    return elf_memory(files->copy, size);
}

static void read_build_id(Elf *elf, char text[BUILD_ID_CHARS])
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

    text[0] = '\0';
    for (ssize_t i = 0; i < size && 2 * i + 2 < BUILD_ID_CHARS; i++)
        snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)bytes)[i]);
}

static Elf *open_matching(const char *path, const char *build_id)
{
    Elf *elf = open_elf(path, NULL);
    char found[BUILD_ID_CHARS];

    if (!elf)
        return NULL;
    read_build_id(elf, found);
    if (strcmp(found, build_id) == 0)
        return elf;
    elf_end(elf);
    return NULL;
}

/* The places that gdb looks in. libdwfl would ask debuginfod servers too, and
 * a job's end must not wait for the network.
 */
static Elf *open_debug(Elf *elf, const char *path, const char *build_id)
{
    static const struct {
        const char *before;
        const char *after;
    } places[] = {{"", "/"}, {"", "/.debug/"}, {DEBUG_ROOT, "/"}};
    const char *slash = strrchr(path, '/');
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    char candidate[PATH_MAX];
    Elf *debug = NULL;

    if (build_id[0]) {
        snprintf(candidate, sizeof(candidate),
                 DEBUG_ROOT "/.build-id/%.2s/%s.debug", build_id, build_id + 2);
        debug = open_matching(candidate, build_id);
    }
    for (size_t i = 0; !debug && link && slash && i < COUNT_OF(places); i++) {
        snprintf(candidate, sizeof(candidate), "%s%.*s%s%s", places[i].before,
                 (int)(slash - path), path, places[i].after, link);
        if (strcmp(candidate, path) != 0)
            debug = open_matching(candidate, build_id);
    }
    return debug;
}

int elf_files_open(struct elf_files *files, const struct module *module,
                   struct error *err)
{
    char build_id[BUILD_ID_CHARS];

    *files = (struct elf_files){0};
    elf_version(EV_CURRENT);
    files->elf = strcmp(module->path, MODULE_VDSO) == 0
                     ? open_vdso(files, err)
                     : open_elf(module->path, err);
    if (!files->elf) {
        elf_files_close(files);
        return -1;
    }
    read_build_id(files->elf, build_id);
    if (module->build_id && strcmp(module->build_id, build_id) != 0) {
        elf_files_close(files);
        return error_set(err, "it was replaced while the job ran");
    }
    files->debug = open_debug(files->elf, module->path, build_id);
    return 0;
}

void elf_files_close(struct elf_files *files)
{
    elf_end(files->debug);
    elf_end(files->elf);
    free(files->copy);
    *files = (struct elf_files){0};
}

Elf_Scn *section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    size_t names;

    if (!elf || elf_getshdrstrndx(elf, &names) < 0)
        return NULL;
    while ((section = elf_nextscn(elf, section))) {
        const char *found = gelf_getshdr(section, header)
                                ? elf_strptr(elf, names, header->sh_name)
                                : NULL;

        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}
