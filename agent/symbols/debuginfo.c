/* debuginfo.c - source lines and inlined functions, from DWARF. */
#include "agent/symbols/debuginfo.h"

#include <dwarf.h>
#include <stdlib.h>

#include "agent/symbols/unit.h"

struct unit_slot {
    Dwarf_Die lines;   /* the root that has the line table */
    Dwarf_Die root;    /* the same, but for -gsplit-dwarf */
    struct unit *unit; /* made when first needed */
};

/* Not all compilers write .debug_aranges, on which dwarf_addrdie relies. */
struct unit_range {
    Dwarf_Addr low;
    Dwarf_Addr high;
    size_t slot;
};

struct debuginfo {
    Dwarf *dwarf;
    ARRAY(struct unit_slot) slots;
    ARRAY(struct unit_range) ranges;
};

static int add_unit(struct debuginfo *info, Dwarf_Die *lines, Dwarf_Die *root)
{
    struct unit_range range = {.slot = info->slots.count};
    struct unit_slot *slot = ARRAY_PUSH(&info->slots);
    ptrdiff_t next = 0;
    Dwarf_Addr base;

    if (!slot)
        return -1;
    *slot = (struct unit_slot){.lines = *lines, .root = *root};
    while ((next = dwarf_ranges(lines, next, &base, &range.low, &range.high)) >
           0) {
        struct unit_range *added = ARRAY_PUSH(&info->ranges);

        if (!added)
            return -1;
        *added = range;
    }
    return 0;
}

static int list_units(struct debuginfo *info)
{
    Dwarf_CU *cu = NULL;
    Dwarf_Die root;
    Dwarf_Die split;
    uint8_t type;

    while (dwarf_get_units(info->dwarf, cu, &cu, NULL, &type, &root, &split) ==
           0) {
        bool is_split = type == DW_UT_skeleton && split.addr;

        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            add_unit(info, &root, is_split ? &split : &root) < 0)
            return -1;
    }
    return 0;
}

struct debuginfo *debuginfo_create(const struct elf_files *files)
{
    struct debuginfo *info = calloc(1, sizeof(*info));
    GElf_Shdr header;
    Elf *elf = section_named(files->elf, ".debug_info", &header) ? files->elf
                                                                 : files->debug;

    if (!info)
        return NULL;
    info->dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (info->dwarf && list_units(info) == 0)
        return info;
    debuginfo_destroy(info);
    return NULL;
}

void debuginfo_destroy(struct debuginfo *info)
{
    if (!info)
        return;
    ARRAY_EACH (slot, &info->slots)
        unit_destroy(slot->unit);
    ARRAY_CLEAR(&info->slots);
    ARRAY_CLEAR(&info->ranges);
    dwarf_end(info->dwarf);
    free(info);
}

static struct unit_slot *find_slot(const struct debuginfo *info,
                                   uint64_t address)
{
    ARRAY_EACH (range, &info->ranges)
        if (range->low > 0 && range->low <= address && address < range->high)
            return &info->slots.items[range->slot];
    return NULL;
}

static void place_at_address(struct position *position, struct unit_slot *slot,
                             uint64_t address)
{
    Dwarf_Line *line = dwarf_getsrc_die(&slot->lines, address);
    int number;

    if (line && dwarf_lineno(line, &number) == 0 && number > 0) {
        position->file = dwarf_linesrc(line, NULL, NULL);
        position->line = (uint32_t)number;
    }
}

static void place_at_call(struct position *position, struct unit_slot *slot,
                          Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word file;
    Dwarf_Word line;

    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute),
                        &file) == 0 &&
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute),
                        &line) == 0 &&
        dwarf_getsrcfiles(&slot->lines, &files, NULL) == 0) {
        position->file = dwarf_filesrc(files, file, NULL, NULL);
        position->line = (uint32_t)line;
    }
}

/* Elsewhere the symbol is as good a name, and is the same without DWARF. */
static bool is_fortran(struct unit_slot *slot)
{
    int language = dwarf_srclang(&slot->root);

    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

int debuginfo_find(struct debuginfo *info, uint64_t address,
                   struct positions *positions)
{
    struct unit_slot *slot = find_slot(info, address);
    Dwarf_Die chain[UNIT_MAX_INLINED];
    struct position *list;
    size_t count;

    if (!slot)
        return 0;
    if (!slot->unit)
        slot->unit = unit_create(&slot->root);
    if (!slot->unit)
        return -1;
    count = unit_find(slot->unit, address, chain);
    list = ARRAY_GROW(&positions->list, count ? count : 1);
    if (!list)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            place_at_call(&list[i - 1], slot, &chain[i]);
        if (i == 0 && !is_fortran(slot))
            continue;
        list[i].name = unit_name(slot->unit, &chain[i]);
        if (!list[i].name)
            return -1;
    }
    place_at_address(&list[positions->list.count - 1], slot, address);
    return 0;
}
