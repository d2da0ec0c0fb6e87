/* test_calltree.c - aligning call paths, and checking stored ones. */
#include "common/model/calltree.h"
#include "tests/unit/unit.h"

static uint32_t call(struct calltree *tree, uint32_t parent, const char *name)
{
    return calltree_call_name(tree, parent,
                              calltree_module(tree, "/bin/app", NULL), name);
}

static void paths_align_whatever_their_order(void **state)
{
    struct calltree a;
    struct calltree b;
    uint32_t in_a;
    uint32_t in_b;
    uint32_t only_in_b;
    uint32_t *map;

    (void)state;
    require(calltree_init(&a) == 0 && calltree_init(&b) == 0);
    in_a = call(&a, call(&a, 0, "main"), "solve");
    only_in_b = call(&b, call(&b, 0, "worker"), "solve");
    in_b = call(&b, call(&b, 0, "main"), "solve");
    map = calltree_absorb(&a, &b);
    require(map);
    assert_int_equal(map[in_b], in_a);
    assert_int_not_equal(map[only_in_b], in_a);
    assert_ptr_equal(path_function(&a, map[only_in_b]),
                     path_function(&a, in_a));
    assert_int_equal(a.paths.count, 5);
    free(map);
    calltree_clear(&a);
    calltree_clear(&b);
}

static void cycles_and_excessive_depth_are_refused(void **state)
{
    struct calltree tree;
    struct error err;
    uint32_t path = 0;

    (void)state;
    require(calltree_init(&tree) == 0);
    for (int i = 0; i < CALLTREE_MAX_DEPTH; i++)
        path = call(&tree, path, "recurse");
    assert_int_equal(calltree_validate(&tree, &err), 0);
    call(&tree, path, "recurse");
    assert_int_equal(calltree_validate(&tree, &err), -1);
    assert_contains(err.text, "limit of 8192 frames");
    tree.paths.items[1].parent = 2;
    assert_int_equal(calltree_validate(&tree, &err), -1);
    assert_contains(err.text, "points nowhere");
    calltree_clear(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_align_whatever_their_order),
        cmocka_unit_test(cycles_and_excessive_depth_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
