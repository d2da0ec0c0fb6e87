/* modules.c - which executable or library holds an address. */
#include "agent/probe/modules.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "agent/probe/registry.h"
#include "common/base/hash.h"

#define MAX_LINKS 16384
#define MAX_NAME_BYTES 4096

static const struct link_map *first_link;
static struct segments program;
static uint64_t program_entry;

static int note_program(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    program = (struct segments){.headers = info->dlpi_phdr,
                                .count = info->dlpi_phnum,
                                .base = info->dlpi_addr};
    return 1;
}

bool modules_start(void)
{
    void *handle = dlopen(NULL, RTLD_LAZY);

    dl_iterate_phdr(note_program, NULL);
    program_entry = getauxval(AT_ENTRY) - program.base;
    return handle && dlinfo(handle, RTLD_DI_LINKMAP, &first_link) == 0;
}

static bool find_code(const struct segments *segments, uint64_t pc,
                      struct module_view *view)
{
    for (size_t i = 0; i < segments->count; i++) {
        const Elf64_Phdr *load = &segments->headers[i];
        uint64_t start = segments->base + load->p_vaddr;

        if (load->p_type == PT_LOAD && load->p_flags & PF_X &&
            pc - start < load->p_memsz) {
            *view = (struct module_view){.start = start,
                                         .end = start + load->p_memsz,
                                         .bias = segments->base};
            return true;
        }
    }
    return false;
}

/* A library starts at its bias, so only the nearest below 'pc' can hold it. */
static bool find_link(struct memory *memory, uint64_t pc, struct link_map *best)
{
    struct link_map link = {.l_next = (struct link_map *)first_link};

    best->l_addr = 0;
    for (unsigned i = 0;
         i < MAX_LINKS &&
         memory_read(memory, (uint64_t)link.l_next, &link, sizeof(link));
         i++)
        if (link.l_addr <= pc && link.l_addr > best->l_addr)
            *best = link;
    return best->l_addr != 0;
}

static bool read_segments(struct memory *memory, uint64_t base,
                          struct segments *segments, uint64_t *entry)
{
    Elf64_Ehdr header;

    if (!memory_read(memory, base, &header, sizeof(header)) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        !memory_is_readable(memory, base + header.e_phoff,
                            header.e_phnum * sizeof(Elf64_Phdr)))
        return false;
    *entry = header.e_entry;
    *segments = (struct segments){
        .headers = (const Elf64_Phdr *)(base + header.e_phoff),
        .count = header.e_phnum,
        .base = base};
    return true;
}

static struct span read_name(struct memory *memory, const char *name)
{
    struct span span = {.bytes = (const uint8_t *)name};

    while (span.size < MAX_NAME_BYTES &&
           memory_is_readable(memory, (uint64_t)name + span.size, 1) &&
           name[span.size])
        span.size++;
    return span;
}

static bool describe(struct module_view *view, const struct segments *segments,
                     struct span name)
{
    struct span build_id = segments_build_id(segments);
    struct span witness = build_id.size ? build_id : name;

    view->witness = (uint64_t)witness.bytes;
    view->witness_size = witness.size;
    view->witness_hash = hash_bytes(witness.bytes, witness.size);
    tables_from_segments(&view->tables, segments);
    view->id = registry_add(segments, name, build_id);
    return view->id != 0;
}

bool modules_find(uint64_t pc, struct module_view *view)
{
    struct memory memory = {0};
    struct segments segments;
    struct link_map link;
    uint64_t entry;

    if (find_code(&program, pc, view)) {
        view->entry = program_entry;
        view->permanent = true;
        return describe(view, &program, (struct span){0});
    }
    if (!find_link(&memory, pc, &link) ||
        !read_segments(&memory, link.l_addr, &segments, &entry) ||
        !find_code(&segments, pc, view))
        return false;
    view->entry = entry;
    return describe(view, &segments, read_name(&memory, link.l_name));
}

bool modules_still_loaded(const struct module_view *view)
{
    struct memory memory = {0};

    return view->permanent ||
           (memory_is_readable(&memory, view->witness, view->witness_size) &&
            hash_bytes((const void *)view->witness, view->witness_size) ==
                view->witness_hash);
}
