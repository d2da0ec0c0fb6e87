/* symtab.c - which function of a module an address is in.
 *
 * libdwfl scans all symbols for each address, which takes seconds for a large
 * C++ library, so they are sorted here.
 */
#include "agent/symbols/symtab.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

struct symbol {
    uint64_t address;
    uint64_t size; /* 0: as far as its unwind entry goes */
    const char *name;
};

/* A row of .eh_frame_hdr's search table, relative to that section. */
struct unwind_entry {
    int32_t start;
    int32_t description;
};

struct symtab {
    ARRAY(struct symbol) symbols;
    const struct unwind_entry *entries;
    size_t entry_count;
    uint64_t entry_base;
};

static int add(struct symtab *symtab, const char *name, uint64_t address,
               uint64_t size)
{
    struct symbol *symbol = ARRAY_PUSH(&symtab->symbols);

    if (!symbol)
        return -1;
    *symbol = (struct symbol){.address = address, .size = size, .name = name};
    return 0;
}

/* memcpy, exp and their kin run in variants that a stripped library does not
 * name. If we have the same library loaded, it chose the same ones for us.
 */
static int add_variant(struct symtab *symtab, void *loaded, const char *name)
{
    void *chosen = loaded ? dlsym(loaded, name) : NULL;
    struct link_map *map;

    if (!chosen || dlinfo(loaded, RTLD_DI_LINKMAP, &map) < 0)
        return 0;
    return add(symtab, name, (uintptr_t)chosen - map->l_addr, 0);
}

static int add_table(struct symtab *symtab, Elf *elf, const char *table,
                     void *loaded)
{
    GElf_Shdr header = {0};
    Elf_Data *data = elf_getdata(section_named(elf, table, &header), NULL);
    GElf_Sym symbol;

    if (!data || header.sh_type == SHT_NOBITS)
        return 0;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        const char *name;

        if (symbol.st_shndx == SHN_UNDEF ||
            (type != STT_FUNC && type != STT_GNU_IFUNC))
            continue;
        name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && name[0] &&
            (type == STT_FUNC
                 ? add(symtab, name, symbol.st_value, symbol.st_size)
                 : add_variant(symtab, loaded, name)) < 0)
            return -1;
    }
    return 0;
}

static int add_unnamed_code(struct symtab *symtab, Elf *elf)
{
    static const char *const stubs[] = {".plt", ".plt.sec", ".plt.got"};
    GElf_Ehdr file;
    GElf_Shdr header;

    for (size_t i = 0; i < COUNT_OF(stubs); i++)
        if (section_named(elf, stubs[i], &header) &&
            add(symtab, "[plt]", header.sh_addr, header.sh_size) < 0)
            return -1;
    if (gelf_getehdr(elf, &file) && section_named(elf, ".interp", &header))
        return add(symtab, "_start", file.e_entry, 0);
    return 0;
}

static void find_unwind_entries(struct symtab *symtab, Elf *elf)
{
    /* Version 1, in the one encoding that linkers write. */
    static const unsigned char usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
                                          DW_EH_PE_udata4,
                                          DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const size_t preamble = 12;
    GElf_Shdr header = {0};
    Elf_Data *data =
        elf_getdata(section_named(elf, ".eh_frame_hdr", &header), NULL);

    if (!data || !data->d_buf || data->d_size < preamble ||
        (uintptr_t)data->d_buf % sizeof(int32_t) != 0 ||
        memcmp(data->d_buf, usual, sizeof(usual)) != 0)
        return;
    symtab->entries = (const void *)((const char *)data->d_buf + preamble);
    symtab->entry_count = (data->d_size - preamble) / sizeof(*symtab->entries);
    symtab->entry_base = header.sh_addr;
}

/* Among aliases, the name that programs call: "write" and not "__write". */
static bool is_better(const char *name, const char *than)
{
    size_t hidden = strspn(name, "_");
    size_t than_hidden = strspn(than, "_");

    if (hidden != than_hidden)
        return hidden < than_hidden;
    if (strlen(name) != strlen(than))
        return strlen(name) < strlen(than);
    return strcmp(name, than) < 0;
}

static int by_address(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

static void sort_and_fold(struct symtab *symtab)
{
    struct symbol *items = symtab->symbols.items;
    size_t kept = 0;

    if (symtab->symbols.count == 0)
        return;
    qsort(items, symtab->symbols.count, sizeof(*items), by_address);
    for (size_t i = 1; i < symtab->symbols.count; i++) {
        if (items[i].address != items[kept].address)
            items[++kept] = items[i];
        if (is_better(items[i].name, items[kept].name))
            items[kept].name = items[i].name;
        if (items[i].size > items[kept].size)
            items[kept].size = items[i].size;
    }
    symtab->symbols.count = kept + 1;
}

struct symtab *symtab_create(const struct elf_files *files, const char *path)
{
    struct symtab *symtab = calloc(1, sizeof(*symtab));
    void *loaded = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);

    if (symtab && add_table(symtab, files->elf, ".dynsym", loaded) == 0 &&
        add_table(symtab, files->elf, ".symtab", NULL) == 0 &&
        add_table(symtab, files->debug, ".symtab", NULL) == 0 &&
        add_unnamed_code(symtab, files->elf) == 0) {
        find_unwind_entries(symtab, files->elf);
        sort_and_fold(symtab);
    } else {
        symtab_destroy(symtab);
        symtab = NULL;
    }
    if (loaded)
        dlclose(loaded);
    return symtab;
}

void symtab_destroy(struct symtab *symtab)
{
    if (symtab)
        ARRAY_CLEAR(&symtab->symbols);
    free(symtab);
}

static uint64_t entry_start(const struct symtab *symtab, size_t i)
{
    return symtab->entry_base + (uint64_t)(int64_t)symtab->entries[i].start;
}

static uint64_t symbol_start(const struct symtab *symtab, size_t i)
{
    return symtab->symbols.items[i].address;
}

/* How many of 'count' ascending starts lie at or before 'address'. */
static size_t count_before(const struct symtab *symtab, size_t count,
                           uint64_t (*start)(const struct symtab *, size_t),
                           uint64_t address)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;

        if (start(symtab, middle) <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

const char *symtab_find(const struct symtab *symtab, uint64_t address,
                        uint64_t *start)
{
    size_t entries =
        count_before(symtab, symtab->entry_count, entry_start, address);
    size_t symbols =
        count_before(symtab, symtab->symbols.count, symbol_start, address);
    const struct symbol *symbol;

    *start = entries ? entry_start(symtab, entries - 1) : address;
    if (symbols == 0)
        return NULL;
    symbol = &symtab->symbols.items[symbols - 1];
    if (symbol->size ? address - symbol->address < symbol->size
                     : symbol->address == *start)
        return symbol->name;
    return NULL;
}
