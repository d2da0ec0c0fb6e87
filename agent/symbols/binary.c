/* binary.c - one module's answers to "what is at this address?", remembered. */
#include "agent/symbols/binary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/symbols/demangle.h"
#include "agent/symbols/symtab.h"
#include "common/base/map.h"

struct answer {
    UT_hash_handle hh;
    uint64_t address;
    struct positions positions;
};

struct binary {
    char *name;
    bool is_file;
    struct error trouble;
    struct elf_files files;
    struct symtab *symtab;
    struct debuginfo *debuginfo;
    struct answer *answers;
};

/* Every stack passes through glibc. Unpacking its DWARF would add a tenth of a
 * second to each job's end, for lines that no user can act on.
 */
static bool is_glibc(const char *name)
{
    static const char *const stems[] = {"libc.so", "libc-2.",    "libm.so",
                                        "libm-2.", "libpthread", "ld-linux",
                                        "ld-2."};

    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (strncmp(name, stems[i], strlen(stems[i])) == 0)
            return true;
    return false;
}

struct binary *binary_create(const struct module *module)
{
    const char *path = module->path ? module->path : "[unknown]";
    struct binary *binary = calloc(1, sizeof(*binary));

    if (!binary)
        return NULL;
    binary->name = strdup(basename(path));
    if (!binary->name)
        goto fail;
    binary->is_file = path[0] != '[';
    if ((!binary->is_file && strcmp(path, MODULE_VDSO) != 0) ||
        elf_files_open(&binary->files, module, &binary->trouble) < 0)
        return binary;
    binary->symtab = symtab_create(&binary->files, path);
    if (!binary->symtab)
        goto fail;
    if (!is_glibc(binary->name))
        binary->debuginfo = debuginfo_create(&binary->files);
    return binary;
fail:
    binary_destroy(binary);
    return NULL;
}

static void answer_destroy(struct answer *answer)
{
    ARRAY_EACH (position, &answer->positions.list)
        free(position->name);
    ARRAY_CLEAR(&answer->positions.list);
    free(answer);
}

void binary_destroy(struct binary *binary)
{
    if (!binary)
        return;
    MAP_DESTROY(binary->answers, answer_destroy);
    debuginfo_destroy(binary->debuginfo);
    symtab_destroy(binary->symtab);
    elf_files_close(&binary->files);
    free(binary->name);
    free(binary);
}

const char *binary_trouble(const struct binary *binary)
{
    return binary->is_file && !binary->symtab ? binary->trouble.text : NULL;
}

static char *name_by_symbol(const struct binary *binary, uint64_t address)
{
    uint64_t start = address;
    const char *symbol =
        binary->symtab ? symtab_find(binary->symtab, address, &start) : NULL;
    char *name;

    if (symbol)
        return demangle(symbol);
    if (!binary->is_file)
        return strdup(binary->name);
    return asprintf(&name, "%s+0x%" PRIx64, binary->name, start) < 0 ? NULL
                                                                     : name;
}

static int look_up(struct binary *binary, struct answer *answer)
{
    struct positions *positions = &answer->positions;
    struct position *outermost;

    if (binary->debuginfo &&
        debuginfo_find(binary->debuginfo, answer->address, positions) < 0)
        return -1;
    outermost = positions->list.count ? positions->list.items
                                      : ARRAY_PUSH(&positions->list);
    if (outermost && !outermost->name)
        outermost->name = name_by_symbol(binary, answer->address);
    return outermost && outermost->name ? 0 : -1;
}

const struct positions *binary_find(struct binary *binary, uint64_t address)
{
    struct answer *answer;

    HASH_FIND(hh, binary->answers, &address, sizeof(address), answer);
    if (answer)
        return &answer->positions;
    answer = calloc(1, sizeof(*answer));
    if (!answer)
        return NULL;
    answer->address = address;
    if (look_up(binary, answer) == 0)
        HASH_ADD(hh, binary->answers, address, sizeof(address), answer);
    if (MAP_HOLDS(answer))
        return &answer->positions;
    answer_destroy(answer);
    return NULL;
}
