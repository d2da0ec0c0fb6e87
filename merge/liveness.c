/* liveness.c - telling a job that still runs from one that was killed. */
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "merge/analysis/tally.h"
#include "merge/directory.h"
#include "merge/pile.h"

/* How late a checkpoint may be: clocks differ, and file systems stall. */
#define GRACE_S 2.0

/* The same where the rank's process is not to be found on this host. It may be
 * in a container that has process ids of its own.
 */
#define LOCAL_GRACE_S 0.3

#define WATCH_MAX_S 4.0
#define WATCH_STEP_US 100000

static double now_unix_s(void)
{
    return seconds(clock_read_ns(CLOCK_REALTIME));
}

static bool is_alive(pid_t pid)
{
    char text[512];
    const char *state;

    if (file_read_text(text, sizeof(text), "/proc/%d/stat", pid) <= 0)
        return false;
    state = strrchr(text, ')');
    return state && strncmp(state, ") Z", 3) != 0;
}

static bool changes_before(const struct pile *pile, const char *directory,
                           double deadline_unix_s)
{
    for (;;) {
        struct journals journals;
        bool changed = journals_list(&journals, directory, NULL) == 0 &&
                       journals_stamp(&journals) != pile->stamp;

        journals_clear(&journals);
        if (changed || now_unix_s() > deadline_unix_s)
            return changed;
        usleep(WATCH_STEP_US);
    }
}

bool pile_is_unended(const struct pile *pile)
{
    ARRAY_EACH (seat, &pile->seats)
        if (!isnan(seat->due_unix_s))
            return true;
    return false;
}

bool pile_is_running(const struct pile *pile, const char *directory)
{
    double now_s = now_unix_s();
    double deadline_s = NAN;
    bool all_local = true;

    ARRAY_EACH (seat, &pile->seats) {
        double late_s = seat->due_unix_s + GRACE_S + seat->interval_s / 2;

        if (!(now_s < late_s))
            continue;
        if (seat->local_pid && is_alive(seat->local_pid))
            return true;
        all_local &= seat->local_pid != 0;
        deadline_s =
            fmax(deadline_s,
                 seat->local_pid ? seat->due_unix_s + LOCAL_GRACE_S : late_s);
    }
    if (!pile_is_unended(pile))
        return false;
    if (deadline_s > now_s + WATCH_MAX_S)
        return !all_local;
    return changes_before(pile, directory, fmax(0, deadline_s));
}
