/* weak.c - weak references to MPI calls that only the shim has.
 *
 * Programs use them to see whether they have an MPI, or one with a newer call.
 * The loader binds them to the shim, which would mislead such a program.
 */
#include "plugins/mpi/shim/weak.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plugins/mpi/shim/next.h"

/* The linker defines these. */
extern const Elf64_Ehdr __ehdr_start;
extern const char __etext[] __attribute__((visibility("hidden")));

/* One pass over the weak references that are bound to the shim. */
struct sweep {
    uintptr_t target; /* those to this function are made null, if 'unbinds' */
    bool unbinds;
    uintptr_t next; /* the lowest target above it; 0 if there is none */
};

struct relocations {
    const Elf64_Rela *entries;
    size_t first; /* those before it name no symbol */
    size_t count;
    const Elf64_Sym *symbols;
};

static const Elf64_Phdr *find_segment(const struct dl_phdr_info *object,
                                      uint32_t type, uintptr_t at)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];

        if (segment->p_type == type &&
            (!at ||
             at - object->dlpi_addr - segment->p_vaddr < segment->p_memsz))
            return segment;
    }
    return NULL;
}

/* The loader makes these absolute, unless the section is read-only. */
static const void *address_of(const struct dl_phdr_info *object,
                              const Elf64_Dyn *entry)
{
    uintptr_t value = entry->d_un.d_ptr;

    return (const void *)(value < object->dlpi_addr ? value + object->dlpi_addr
                                                    : value);
}

static struct relocations find_relocations(const struct dl_phdr_info *object)
{
    const Elf64_Phdr *segment = find_segment(object, PT_DYNAMIC, 0);
    struct relocations found = {0};

    if (!segment)
        return found;
    for (const Elf64_Dyn *entry =
             (void *)(object->dlpi_addr + segment->p_vaddr);
         entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_RELA)
            found.entries = address_of(object, entry);
        else if (entry->d_tag == DT_SYMTAB)
            found.symbols = address_of(object, entry);
        else if (entry->d_tag == DT_RELASZ)
            found.count = entry->d_un.d_val / sizeof(*found.entries);
        else if (entry->d_tag == DT_RELACOUNT)
            found.first = entry->d_un.d_val;
    }
    return found.entries && found.symbols ? found : (struct relocations){0};
}

/* The loader has sealed the whole pages of the RELRO segment. */
static void clear_slot(const struct dl_phdr_info *object, uintptr_t *slot)
{
    uintptr_t at = (uintptr_t)slot;
    const Elf64_Phdr *load = find_segment(object, PT_LOAD, at);
    const Elf64_Phdr *relro = find_segment(object, PT_GNU_RELRO, at);
    size_t size = (size_t)getpagesize();
    uintptr_t page = at - at % size;
    bool sealed = relro && page + size <= object->dlpi_addr + relro->p_vaddr +
                                              relro->p_memsz;

    if (!load || load->p_flags != (PF_R | PF_W) ||
        mprotect((void *)page, size, PROT_READ | PROT_WRITE) < 0)
        return;
    *slot = 0;
    if (sealed)
        mprotect((void *)page, size, PROT_READ);
}

static int sweep_object(struct dl_phdr_info *object, size_t size, void *context)
{
    struct relocations relocations = find_relocations(object);
    struct sweep *sweep = context;

    (void)size;
    for (size_t i = relocations.first; i < relocations.count; i++) {
        const Elf64_Rela *entry = &relocations.entries[i];
        const Elf64_Sym *symbol =
            &relocations.symbols[ELF64_R_SYM(entry->r_info)];
        uintptr_t *slot = (uintptr_t *)(object->dlpi_addr + entry->r_offset);

        if (symbol->st_shndx != SHN_UNDEF ||
            ELF64_ST_BIND(symbol->st_info) != STB_WEAK ||
            *slot < (uintptr_t)&__ehdr_start || *slot >= (uintptr_t)__etext)
            continue;
        if (*slot == sweep->target && sweep->unbinds)
            clear_slot(object, slot);
        else if (*slot > sweep->target && (!sweep->next || *slot < sweep->next))
            sweep->next = *slot;
    }
    return 0;
}

static bool is_only_ours(uintptr_t function)
{
    Dl_info info;

    return dladdr((void *)function, &info) && info.dli_sname &&
           !next_symbol(info.dli_sname, (void *)function);
}

/* Names are looked up between passes, as dlsym within one can deadlock. */
void weak_unbind(void)
{
    struct sweep sweep = {0};

    dl_iterate_phdr(sweep_object, &sweep);
    while (sweep.next) {
        sweep = (struct sweep){.target = sweep.next,
                               .unbinds = is_only_ours(sweep.next)};
        dl_iterate_phdr(sweep_object, &sweep);
    }
}

static __attribute__((constructor)) void unbind_at_start(void)
{
    int saved_errno = errno;

    weak_unbind();
    errno = saved_errno;
}
