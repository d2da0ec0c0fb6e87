/* test_memory.c - limits and OOM kills, on recorded control groups. */
#include "tests/unit/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "agent/rank/memory.h"
#include "common/codec/schema.h"

static char root[64];

static void put(const char *name, const char *text)
{
    char path[PATH_MAX];
    FILE *file;

    snprintf(path, sizeof(path), "%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    file = fopen(path, "w");
    require(file);
    fputs(text, file);
    fclose(file);
}

static int make_root(void **state)
{
    (void)state;
    unsetenv("SLURM_MEM_PER_NODE");
    unsetenv("SLURM_MEM_PER_CPU");
    snprintf(root, sizeof(root), "/tmp/hpcprof-test.XXXXXX");
    return mkdtemp(root) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind,
                        struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_root(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void version_2(void **state)
{
    struct memory_watch watch;

    (void)state;
    put("proc/self/cgroup", "0::/job/step\n");
    put("sys/fs/cgroup/job/memory.max", "1048576\n");
    put("sys/fs/cgroup/job/step/memory.max", "max\n");
    put("sys/fs/cgroup/job/step/memory.events", "oom 3\noom_kill 3\n");
    memory_watch_init(&watch, root);
    assert_int_equal(watch.limit_bytes, 1048576);
    assert_false(memory_watch_saw_kill(&watch));
    put("sys/fs/cgroup/job/step/memory.events", "oom 4\noom_kill 4\n");
    assert_true(memory_watch_saw_kill(&watch));
}

static void version_1_without_a_limit(void **state)
{
    struct memory_watch watch;

    (void)state;
    put("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n0::/\n");
    put("sys/fs/cgroup/memory/job/memory.limit_in_bytes",
        "9223372036854771712\n");
    put("sys/fs/cgroup/memory/job/memory.oom_control",
        "oom_kill_disable 0\noom_kill 0\n");
    memory_watch_init(&watch, root);
    assert_int_equal(watch.limit_bytes, UNMEASURED);
    put("sys/fs/cgroup/memory/job/memory.oom_control",
        "oom_kill_disable 0\noom_kill 1\n");
    assert_true(memory_watch_saw_kill(&watch));
}

static void only_slurms_word(void **state)
{
    struct memory_watch watch;

    (void)state;
    setenv("SLURM_MEM_PER_CPU", "100", 1);
    setenv("SLURM_CPUS_ON_NODE", "4", 1);
    memory_watch_init(&watch, root);
    assert_int_equal(watch.limit_bytes, 400 << 20);
    assert_false(memory_watch_saw_kill(&watch));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(version_2, make_root, remove_root),
        cmocka_unit_test_setup_teardown(version_1_without_a_limit, make_root,
                                        remove_root),
        cmocka_unit_test_setup_teardown(only_slurms_word, make_root,
                                        remove_root),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
