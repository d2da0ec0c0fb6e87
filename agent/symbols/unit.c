/* unit.c - the functions of one DWARF compilation unit, indexed in one walk. */
#include "agent/symbols/unit.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/symbols/demangle.h"
#include "common/base/array.h"

#define MAX_NESTING 256

/* Addresses of a function, or of an inlined call. Outer ones come first. */
struct code {
    Dwarf_Addr low;
    Dwarf_Addr high;
    Dwarf_Die die;
    bool inlined;
};

/* A namespace, class or module, by the bytes of DWARF that it spans. */
struct scope {
    const char *first;
    const char *last;
    const char *name;
};

struct unit {
    ARRAY(struct code) code;
    ARRAY(struct scope) scopes;
    const char *walked; /* the latest entry */
};

static int add_code(struct unit *unit, Dwarf_Die *die, bool inlined)
{
    struct code range = {.die = *die, .inlined = inlined};
    ptrdiff_t next = 0;
    Dwarf_Addr base;

    while ((next = dwarf_ranges(die, next, &base, &range.low, &range.high)) >
           0) {
        struct code *added;

        if (range.low == 0) /* the linker dropped it */
            continue;
        added = ARRAY_PUSH(&unit->code);
        if (!added)
            return -1;
        *added = range;
    }
    return 0;
}

static int walk(struct unit *unit, Dwarf_Die *parent, unsigned depth);

static int walk_scope(struct unit *unit, Dwarf_Die *die, unsigned depth)
{
    const char *name = dwarf_diename(die);
    size_t index = unit->scopes.count;

    if (!name && dwarf_tag(die) == DW_TAG_namespace)
        name = "(anonymous namespace)";
    if (!ARRAY_PUSH(&unit->scopes) || walk(unit, die, depth) < 0)
        return -1;
    unit->scopes.items[index] =
        (struct scope){.first = die->addr, .last = unit->walked, .name = name};
    return 0;
}

static int visit(struct unit *unit, Dwarf_Die *die, unsigned depth)
{
    int tag = dwarf_tag(die);

    unit->walked = die->addr;
    switch (tag) {
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
        return walk_scope(unit, die, depth);
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
        if (add_code(unit, die, tag == DW_TAG_inlined_subroutine) < 0)
            return -1;
        return walk(unit, die, depth);
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
        return walk(unit, die, depth);
    default:
        return 0;
    }
}

static int walk(struct unit *unit, Dwarf_Die *parent, unsigned depth)
{
    Dwarf_Die child;

    if (depth == MAX_NESTING || dwarf_child(parent, &child) != 0)
        return 0;
    do {
        if (visit(unit, &child, depth + 1) < 0)
            return -1;
    } while (dwarf_siblingof(&child, &child) == 0);
    return 0;
}

struct unit *unit_create(Dwarf_Die *root)
{
    struct unit *unit = calloc(1, sizeof(*unit));

    if (unit && walk(unit, root, 0) == 0)
        return unit;
    unit_destroy(unit);
    return NULL;
}

void unit_destroy(struct unit *unit)
{
    if (!unit)
        return;
    ARRAY_CLEAR(&unit->code);
    ARRAY_CLEAR(&unit->scopes);
    free(unit);
}

size_t unit_find(const struct unit *unit, Dwarf_Addr address,
                 Dwarf_Die chain[UNIT_MAX_INLINED])
{
    size_t count = 0;

    ARRAY_EACH (code, &unit->code) {
        if (address < code->low || address >= code->high)
            continue;
        if (!code->inlined)
            count = 0;
        if (count < UNIT_MAX_INLINED && (count > 0 || !code->inlined))
            chain[count++] = code->die;
    }
    return count;
}

/* The entry that declares a function lies in the scopes that qualify it. */
static const char *declaration(const Dwarf_Die *function)
{
    Dwarf_Die die = *function;
    Dwarf_Attribute link;

    for (int hops = 0; hops < 4; hops++)
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &die))
            break;
    return die.addr;
}

static char *qualify(const struct unit *unit, const char *entry,
                     const char *name)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        return NULL;
    ARRAY_EACH (scope, &unit->scopes)
        if (scope->name && scope->first < entry && entry <= scope->last)
            fprintf(out, "%s::", scope->name);
    fputs(name, out);
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}

char *unit_name(const struct unit *unit, Dwarf_Die *function)
{
    const char *name = dwarf_diename(function);
    Dwarf_Attribute attribute;
    const char *symbol = dwarf_formstring(
        dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

    if (symbol && (!name || strncmp(symbol, "_Z", 2) == 0))
        return demangle(symbol);
    if (name && strchr(name, '.') && !strchr(name, '<'))
        return demangle(name); /* a compiler's own, such as an OpenMP region */
    return qualify(unit, declaration(function), name ? name : "[unnamed]");
}
