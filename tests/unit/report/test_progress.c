/* test_progress.c - slow work shows its progress, and quick work does not. */
#include <fcntl.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "merge/report/terminal/terminal.h"
#include "tests/unit/unit.h"

static void progress_appears_after_a_second(void **state)
{
    struct timespec pause = clock_timespec(1050 * NS_PER_MS);
    int terminal = posix_openpt(O_RDWR | O_NOCTTY), saved, inside;
    char shown[128] = "";

    (void)state;
    require(terminal >= 0 && unlockpt(terminal) == 0);
    inside = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
    saved = dup(STDERR_FILENO);
    dup2(inside, STDERR_FILENO);
    progress_show(0.25);
    nanosleep(&pause, NULL);
    progress_show(0.5);
    progress_end();
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(inside);
    while (read(terminal, strchr(shown, 0), sizeof(shown) - 1 - strlen(shown)) >
           0)
        continue;
    close(terminal);
    assert_null(strstr(shown, "25%"));
    assert_contains(shown, "50%\r ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(progress_appears_after_a_second),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
