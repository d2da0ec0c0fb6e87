/* imaginary.c - a process that has one ELF file loaded, and endless memory. */
#include "tests/unit/probe/imaginary.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"

#define STACK UINT64_C(0x7ffe00000000)
#define FUZZ_WALKS 24

static bool find(struct space *space, uint64_t pc, struct loaded *loaded)
{
    *loaded =
        (struct loaded){.id = 1,
                        .bias = IMAGINARY_BIAS,
                        .tables = &((struct imaginary *)space)->image.tables};
    return pc - IMAGINARY_BIAS <= UINT32_MAX;
}

/* Most words point further up the stack, and some into the file. */
static bool read_word(struct space *space, uint64_t address, uint64_t *word)
{
    const struct tables *tables = &((struct imaginary *)space)->image.tables;
    uint64_t hash = hash_mix(address);
    struct index_row row;

    *word = address + 4096 + hash % 4096 * 16;
    if (hash >> 62 == 0 && tables->index_count) {
        memcpy(&row, tables->index + hash % tables->index_count * sizeof(row),
               sizeof(row));
        *word = IMAGINARY_BIAS + tables->index_base + row.function + 8;
    }
    return true;
}

static bool read_code(struct space *space, uint64_t pc, void *bytes,
                      size_t size)
{
    const struct image *image = &((struct imaginary *)space)->image;
    struct span segment = segments_find(&image->segments, pc - IMAGINARY_BIAS);
    struct cursor rest = cursor_at(&segment, pc - IMAGINARY_BIAS);
    struct cursor code = cursor_take(&rest, size);

    if (!code.failed)
        memcpy(bytes, code.rest.bytes, size);
    return !code.failed;
}

struct imaginary *imaginary_create(void)
{
    struct imaginary *process = calloc(1, sizeof(*process));

    if (!process)
        return NULL;
    process->space = (struct space){
        .find = find, .read_word = read_word, .read_code = read_code};
    process->walker.space = &process->space;
    process->walker.cache = &process->cache;
    return process;
}

void imaginary_destroy(struct imaginary *process)
{
    image_clear(&process->image);
    free(process);
}

struct registers imaginary_registers(uint64_t address)
{
    struct registers regs = {.pc = IMAGINARY_BIAS + address};

    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        registers_set(&regs, i, STACK + 0x100000 * (i + 1));
    registers_set(&regs, REGISTER_SP, STACK);
#ifdef __x86_64__
    registers_set(&regs, REGISTER_RETURN, regs.pc);
#endif
    return regs;
}

static unsigned walk_functions(struct imaginary *process)
{
    const struct tables *tables = &process->image.tables;
    unsigned walks = 0;

    for (; walks < FUZZ_WALKS && tables->index_count; walks++) {
        struct registers regs;
        struct index_row row;

        memcpy(&row, tables->index + walks % tables->index_count * sizeof(row),
               sizeof(row));
        regs = imaginary_registers(tables->index_base + row.function +
                                   hash_mix(walks) % 48);
        walker_walk(&process->walker, &regs);
    }
    return walks;
}

unsigned imaginary_walk_bytes(const uint8_t *bytes, size_t size)
{
    struct imaginary *process = imaginary_create();
    void *aligned = malloc(size ? size : 1);
    unsigned walks = 0;

    if (process && aligned &&
        image_parse(&process->image, memcpy(aligned, bytes, size), size))
        walks = walk_functions(process);
    if (process)
        imaginary_destroy(process);
    free(aligned);
    return walks;
}
