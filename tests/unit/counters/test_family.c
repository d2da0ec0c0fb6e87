/* test_family.c - the accounts of children, however their parent treats them.
 */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/counters/family.h"
#include "common/base/clock.h"
#include "tests/unit/unit.h"

#define WORK_NS (60 * NS_PER_MS)

/* A child that has used WORK_NS, and ends when '*release' is closed. */
static pid_t start_worker(int *release)
{
    int done[2];
    int hold[2];
    char byte = 0;
    pid_t pid;

    require(pipe(done) == 0 && pipe(hold) == 0);
    pid = fork();
    if (pid == 0) {
        close(hold[1]);
        while (clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) < WORK_NS)
            continue;
        _exit(write(done[1], &byte, 1) != 1 || read(hold[0], &byte, 1) != 0);
    }
    require(pid > 0 && read(done[0], &byte, 1) == 1);
    close(done[0]);
    close(done[1]);
    close(hold[0]);
    *release = hold[1];
    return pid;
}

/* Without this process's own time, which instrumentation inflates. */
static int64_t children_ns(struct family *family)
{
    family_update(family);
    return family_accounts(family)->costs.cpu_ns -
           clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static void check_counted_once(void (*disposition)(int))
{
    struct family *family = family_create(getpid(), false);
    size_t members;
    int release;
    pid_t pid;

    signal(SIGCHLD, disposition);
    require(family);
    pid = start_worker(&release);
    assert_in_range(children_ns(family), WORK_NS * 2 / 3, WORK_NS * 3 / 2);
    family_pids(family, &members);
    assert_int_equal(members, 2);
    close(release);
    waitpid(pid, NULL, 0);
    assert_in_range(children_ns(family), WORK_NS * 2 / 3, WORK_NS * 3 / 2);
    family_pids(family, &members);
    assert_int_equal(members, 1);
    family_destroy(family);
}

static void a_child_that_nobody_waits_for_counts_once(void **state)
{
    (void)state;
    check_counted_once(SIG_IGN);
}

static void a_reaped_child_counts_once(void **state)
{
    (void)state;
    check_counted_once(SIG_DFL);
}

static void a_process_that_cannot_be_read_is_unmeasured(void **state)
{
    struct family *family = family_create(INT32_MAX, false);

    (void)state;
    require(family);
    family_update(family);
    assert_int_equal(family_accounts(family)->costs.cpu_ns, -1);
    assert_int_equal(family_accounts(family)->switches, -1);
    assert_null(family_cpus(family));
    family_destroy(family);
}

int main(void)
{
    /* In this order: a reaped child stays in this process's account. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_that_nobody_waits_for_counts_once),
        cmocka_unit_test(a_reaped_child_counts_once),
        cmocka_unit_test(a_process_that_cannot_be_read_is_unmeasured),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
