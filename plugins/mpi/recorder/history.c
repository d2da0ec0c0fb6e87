/* history.c - questions about the rank's last few calls. */
#include "plugins/mpi/recorder/history.h"

struct history history;

static uint64_t oldest(void)
{
    return history.count > HISTORY_CALLS ? history.count - HISTORY_CALLS : 0;
}

struct past history_between(int64_t since, struct moment until)
{
    struct past past = {.longest.peer = NO_RANK};
    int64_t longest_call = -1;
    int64_t longest_step = INT64_MIN;
    int64_t next_start = until.at;

    for (uint64_t n = until.number; n > oldest() && next_start > since; n--) {
        const struct past_call *call = &history.calls[(n - 1) % HISTORY_CALLS];

        if (next_start - call->end > longest_step) {
            longest_step = next_start - call->end;
            past.step_site = call->site;
        }
        if (call->end - call->start > longest_call &&
            call->verdict == VERDICT_JUDGED) {
            longest_call = call->end - call->start;
            past.longest = *call;
        }
        next_start = call->start;
    }
    return past;
}

struct moment history_resumption(struct moment posted, struct moment now)
{
    struct moment resumed = now;
    bool found = false;
    int64_t last_end = 0;

    if (posted.number < oldest())
        return posted;
    for (uint64_t n = posted.number + 1; n <= now.number; n++) {
        const struct past_call *call = &history.calls[n % HISTORY_CALLS];
        struct moment here = {n, n < now.number ? call->start : now.at};

        if (found ? 2 * (here.at - last_end) > here.at - resumed.at
                  : call->verdict != VERDICT_LOCAL) {
            resumed = here;
            found = true;
        }
        last_end = call->end;
    }
    return resumed;
}
