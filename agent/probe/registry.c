/* registry.c - entering a loaded module in the region's list. */
#include "agent/probe/registry.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/probe/probe.h"

/* On a signal stack that may be the application's, and small. */
#define PATH_BYTES 1024
#define DELETED " (deleted)"

struct path_text {
    size_t size;
    char bytes[PATH_BYTES];
};

static bool append(struct path_text *path, const void *text, size_t size)
{
    if (size >= PATH_BYTES - path->size)
        return false;
    memcpy(path->bytes + path->size, text, size);
    path->size += size;
    return true;
}

static bool read_link(struct path_text *path, const char *link)
{
    long size =
        syscall(SYS_readlinkat, AT_FDCWD, link, path->bytes, PATH_BYTES);
    size_t suffix = strlen(DELETED);

    if (size <= 0 || size == PATH_BYTES || path->bytes[0] != '/')
        return false;
    path->size = size;
    if (path->size > suffix &&
        memcmp(path->bytes + size - suffix, DELETED, suffix) == 0)
        path->size -= suffix;
    return true;
}

static char *put_hex(char *out, uint64_t value)
{
    for (int shift = (63 - __builtin_clzll(value | 1)) & ~3; shift >= 0;
         shift -= 4)
        *out++ = "0123456789abcdef"[value >> shift & 15];
    return out;
}

/* The kernel's name has no symbolic link in it, and is the one that the agent
 * finds for sleeping threads. Asking for it opens no descriptor.
 */
static bool ask_kernel(struct path_text *path, const struct segments *segments)
{
    uint64_t page = getauxval(AT_PAGESZ);
    char link[64] = "/proc/self/map_files/";
    char *range = link + strlen(link);

    for (size_t i = 0; i < segments->count; i++) {
        const Elf64_Phdr *load = &segments->headers[i];
        uint64_t start = segments->base + load->p_vaddr;
        char *end;

        if (load->p_type != PT_LOAD)
            continue;
        end = put_hex(range, start & -page);
        *end++ = '-';
        *put_hex(end, (start + load->p_filesz + page - 1) & -page) = '\0';
        if (read_link(path, link))
            return true;
    }
    return false;
}

/* /proc/self has no links once the first thread has ended. */
static bool find_path(struct path_text *path, const struct segments *segments,
                      struct span name)
{
    path->size = 0;
    if (segments->base && segments->base == getauxval(AT_SYSINFO_EHDR))
        return append(path, "[vdso]", strlen("[vdso]"));
    if (ask_kernel(path, segments))
        return true;
    if (name.size == 0)
        return read_link(path, "/proc/thread-self/exe");
    if (name.bytes[0] != '/' && read_link(path, "/proc/thread-self/cwd"))
        append(path, "/", 1);
    return append(path, name.bytes, name.size);
}

static bool matches(const struct region_module *module,
                    const struct path_text *path, struct span build_id)
{
    return atomic_load(&module->ready) &&
           module->build_id_bytes == build_id.size &&
           (!build_id.size ||
            memcmp(module->build_id, build_id.bytes, build_id.size) == 0) &&
           module->path < REGION_NAME_BYTES - path->size &&
           memcmp(probe.region->names + module->path, path->bytes,
                  path->size + 1) == 0;
}

/* Two threads may add the same module at once, which wastes only an entry. */
static uint32_t add(const struct path_text *path, struct span build_id)
{
    struct region *region = probe.region;
    struct region_module *module;
    uint32_t offset;
    uint32_t id;

    if (atomic_load(&region->module_count) >= REGION_MODULES ||
        atomic_load(&region->name_bytes) >= REGION_NAME_BYTES)
        return 0;
    id = atomic_fetch_add(&region->module_count, 1) + 1;
    offset = atomic_fetch_add(&region->name_bytes, path->size + 1);
    if (id >= REGION_MODULES || offset >= REGION_NAME_BYTES - path->size)
        return 0;
    module = &region->modules[id];
    memcpy(region->names + offset, path->bytes, path->size + 1);
    module->path = offset;
    module->build_id_bytes = build_id.size;
    if (build_id.size)
        memcpy(module->build_id, build_id.bytes, build_id.size);
    atomic_store(&module->ready, 1);
    return id;
}

uint32_t registry_add(const struct segments *segments, struct span name,
                      struct span build_id)
{
    const struct region_module *modules = probe.region->modules;
    uint32_t count = atomic_load(&probe.region->module_count);
    struct path_text path;

    if (!find_path(&path, segments, name))
        return 0;
    path.bytes[path.size] = '\0';
    if (build_id.size > sizeof(modules->build_id))
        build_id.size = sizeof(modules->build_id);
    for (uint32_t id = 1; id <= count && id < REGION_MODULES; id++)
        if (matches(&modules[id], &path, build_id))
            return id;
    return add(&path, build_id);
}
