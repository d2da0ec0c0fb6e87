/* test_rules.c - the walker's rules against libunwind's, and damaged tables. */
#include <dlfcn.h>
#include <stdio.h>

#include "agent/unwind/machine.h"
#include "agent/unwind/remote/fallback.h"
#include "agent/unwind/step.h"
#include "common/base/hash.h"
#include "tests/unit/probe/imaginary.h"
#include "tests/unit/unit.h"

#define PLACES_PER_FUNCTION 4

static struct imaginary *load_libc(void)
{
    struct imaginary *process = imaginary_create();
    Dl_info libc;

    require(process && dladdr(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &libc));
    require(image_open(&process->image, libc.dli_fname));
    return process;
}

static struct entry entry_at(const struct tables *tables, uint64_t i)
{
    struct index_row row;
    struct entry entry;

    memcpy(&row, tables->index + i * sizeof(row), sizeof(row));
    require(tables_find(tables, tables->index_base + row.function, &entry));
    return entry;
}

/* Returns whether both made a step, which they must then agree on. */
static bool compare_step(struct imaginary *process, uint64_t address)
{
    struct position ours = {.regs = imaginary_registers(address),
                            .interrupted = true};
    struct registers theirs = ours.regs;

    process->walker.depth = 0;
    if (step_by_tables(&process->walker, &ours) != STEP_TAKEN ||
        ours.interrupted || !fallback_step(&process->space, &theirs, theirs.pc))
        return false;
    if (ours.regs.pc != machine_strip(theirs.values[REGISTER_RETURN]))
        fail_msg("the return address differs at %#lx", (unsigned long)address);
    for (unsigned i = 0; i < REGISTERS_KEPT - 1; i++)
        if (registers_know(&ours.regs, registers_kept[i]))
            assert_int_equal(ours.regs.values[registers_kept[i]],
                             theirs.values[registers_kept[i]]);
    /* libunwind gives the CFA even where a rule restores the stack pointer. */
    if (ours.regs.values[REGISTER_SP] != theirs.values[REGISTER_SP])
        assert_int_not_equal(process->walker.rules.registers[REGISTER_SP].kind,
                             RULE_SAME);
    return true;
}

static void test_agrees_with_libunwind_throughout_libc(void **state)
{
    struct imaginary *process;
    const struct tables *tables;
    uint64_t compared = 0;
    uint64_t tried = 0;

    (void)state;
#ifndef HAVE_UNWIND
    print_message("built without libunwind\n");
    skip();
#endif
    process = load_libc();
    tables = &process->image.tables;
    for (uint64_t i = 0; i < tables->index_count; i++) {
        struct entry entry = entry_at(tables, i);

        for (unsigned k = 0; k < PLACES_PER_FUNCTION; k++, tried++) {
            uint64_t offset = hash_mix(tried) % (entry.end - entry.start);

            compared += compare_step(process, entry.start + offset -
                                                  offset % entry.code_factor);
        }
    }
    print_message("%lu of %lu steps compared\n", (unsigned long)compared,
                  (unsigned long)tried);
    assert_true(tried > 1000 && compared > tried / 100 * 98);
    imaginary_destroy(process);
}

static void test_interprets_every_entry_of_libc(void **state)
{
    struct imaginary *process = load_libc();
    const struct tables *tables = &process->image.tables;

    (void)state;
    assert_true(tables->index_count > 1000);
    for (uint64_t i = 0; i < tables->index_count; i++) {
        struct entry entry = entry_at(tables, i);

        assert_true(rules_at(&process->walker.rules, &entry, entry.end - 1,
                             &process->walker.scratch));
    }
    imaginary_destroy(process);
}

static void test_builds_an_index_where_the_linker_left_none(void **state)
{
    struct imaginary *process = load_libc();
    const struct segments *file = &process->image.segments;
    uint8_t *bytes = malloc(file->file_size);
    struct image bare;

    (void)state;
    require(bytes);
    memcpy(bytes, (void *)file->base, file->file_size);
    for (size_t i = 0; i < file->count; i++)
        if (file->headers[i].p_type == PT_GNU_EH_FRAME)
            memset(bytes + ((uintptr_t)&file->headers[i] - file->base), 0, 4);
    assert_true(image_parse(&bare, bytes, file->file_size));
    assert_non_null(bare.index);
    assert_int_equal(bare.tables.index_count,
                     process->image.tables.index_count);
    for (uint64_t i = 0; i < bare.tables.index_count; i++)
        assert_int_equal(entry_at(&bare.tables, i).end,
                         entry_at(&process->image.tables, i).end);
    image_clear(&bare);
    free(bytes);
    imaginary_destroy(process);
}

/* The sanitizers judge this one. */
static void test_survives_damaged_files(void **state)
{
    struct image self;
    unsigned walks = 0;
    uint8_t *bytes;
    uint64_t from;
    size_t size;

    (void)state;
    require(image_open(&self, "/proc/self/exe"));
    from = (uintptr_t)self.tables.index - self.segments.base - 12;
    size = (uintptr_t)self.tables.frames.bytes + self.tables.frames.size -
           self.segments.base;
    require(from < size && (bytes = malloc(size)));
    for (uint64_t seed = 0; seed < 400; seed++) {
        memcpy(bytes, (void *)self.segments.base, size);
        for (uint64_t i = 0; i < 200; i++) {
            uint64_t hash = hash_mix(seed << 16 | i);

            bytes[i < seed % 4 ? hash % 1024 : from + hash % (size - from)] =
                hash >> 56;
        }
        walks += imaginary_walk_bytes(bytes, seed % 16 ? size : size - seed);
    }
    assert_true(walks > 1000);
    free(bytes);
    image_clear(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_agrees_with_libunwind_throughout_libc),
        cmocka_unit_test(test_interprets_every_entry_of_libc),
        cmocka_unit_test(test_builds_an_index_where_the_linker_left_none),
        cmocka_unit_test(test_survives_damaged_files),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
