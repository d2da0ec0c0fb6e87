/* test_symbols.c - naming addresses of this very program. */
#include <dlfcn.h>
#include <link.h>

#include "agent/symbols/symbols.h"
#include "tests/unit/unit.h"

struct fixture {
    struct symbols *symbols;
    struct calltree raw;
    struct calltree named;
    struct warnings warnings;
};

static int set_up(void **state)
{
    struct fixture *f = calloc(1, sizeof(*f));

    require(f);
    *state = f;
    f->symbols = symbols_create();
    return calltree_init(&f->raw) | calltree_init(&f->named);
}

static int tear_down(void **state)
{
    struct fixture *f = *state;

    symbols_destroy(f->symbols);
    calltree_clear(&f->raw);
    calltree_clear(&f->named);
    warnings_clear(&f->warnings);
    free(f);
    return 0;
}

static uint32_t name_address(struct fixture *f, const char *module,
                             const char *build_id, uint64_t address)
{
    uint32_t path = calltree_call_address(
        &f->raw, 0, calltree_module(&f->raw, module, build_id), address);
    uint32_t *map = symbols_name(f->symbols, &f->named, &f->raw, &f->warnings);

    require(map);
    path = map[path];
    free(map);
    return path;
}

static uint32_t name_code(struct fixture *f, const char *code)
{
    struct link_map *map;
    Dl_info info;

    require(dladdr1(code, &info, (void **)&map, RTLD_DL_LINKMAP));
    return name_address(f, map->l_name[0] ? map->l_name : "/proc/self/exe",
                        NULL, (uintptr_t)code - map->l_addr);
}

static const char *volatile call_site;
static volatile uint32_t call_line;

static __attribute__((noinline)) void note_caller(void)
{
    call_site = (const char *)__builtin_return_address(0) - 1;
}

static inline __attribute__((always_inline)) void inlined_helper(void)
{
    note_caller(), call_line = __LINE__;
}

static void inlined_functions_get_frames_and_lines(void **state)
{
    struct fixture *f = *state;
    uint32_t outer_line = (inlined_helper(), __LINE__);
    uint32_t inner = name_code(f, call_site);
    uint32_t outer = f->named.paths.items[inner].parent;
    const struct frame *frame = path_frame(&f->named, inner);

    assert_string_equal(path_function(&f->named, inner)->name,
                        "inlined_helper");
    assert_true(frame->inlined);
    assert_int_equal(frame->line, call_line);
    assert_contains(f->named.files.items[frame->file].path, "test_symbols.c");
    assert_string_equal(path_function(&f->named, outer)->name, __func__);
    assert_false(path_frame(&f->named, outer)->inlined);
    assert_int_equal(path_frame(&f->named, outer)->line, outer_line);
}

static void a_variant_takes_the_name_that_programs_call(void **state)
{
    struct fixture *f = *state;
    void *libc = dlopen("libc.so.6", RTLD_LAZY);
    uint32_t path = name_code(f, (const char *)dlsym(libc, "strlen") + 1);

    assert_string_equal(path_function(&f->named, path)->name, "strlen");
    dlclose(libc);
}

static void unreadable_modules_are_explained(void **state)
{
    static const struct {
        const char *path;
        const char *build_id;
        const char *name;
        const char *why;
    } cases[] = {
        {"/nowhere/libgone.so", NULL, "libgone.so+0x1234", "cannot be opened"},
        {"/proc/self/exe", "00ff", "exe+0x1234", "replaced"},
        {"/dev/null", NULL, "null+0x1234", "not an ELF file"},
    };
    struct fixture *f = *state;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t path =
            name_address(f, cases[i].path, cases[i].build_id, 0x1234);

        assert_string_equal(path_function(&f->named, path)->name,
                            cases[i].name);
        assert_int_equal(f->warnings.list.count, i + 1);
        assert_contains(f->warnings.list.items[i].text, cases[i].why);
    }
}

static void code_outside_any_module_is_one_function(void **state)
{
    struct fixture *f = *state;
    uint32_t path = name_address(f, NULL, NULL, 1);

    assert_int_equal(name_address(f, NULL, NULL, 2), path);
    assert_string_equal(path_function(&f->named, path)->name, "[unknown]");
    assert_int_equal(f->warnings.list.count, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(inlined_functions_get_frames_and_lines),
        TEST(a_variant_takes_the_name_that_programs_call),
        TEST(unreadable_modules_are_explained),
        TEST(code_outside_any_module_is_one_function),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
