/* refusal.c - saying once per job why the application was not started.
 *
 * Rank 0 cannot speak for all: it may run another program, or have the file
 * that another node lacks. So ranks compete, for each sentence, for a lock on
 * their node and a name in the working directory, which the winner holds for
 * long enough that the others find it taken.
 */
#include "launcher/refusal.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "common/shipping/local.h"
#include "common/shipping/say.h"
#include "common/shipping/wait.h"

#define HEAD_START_NS (200 * NS_PER_MS)
#define HOLD_NS (800 * NS_PER_MS)

static void say_once(const struct identity *identity, const char *text)
{
    uint64_t name = identity->key ^ hash_bytes(text, strlen(text));
    bool claimed = false;
    char claim[64];
    sigset_t all;
    int lock;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    /* A loser's exit may make the launcher kill the rest, so none hurries. */
    if (identity->rank > 0)
        wait_for(HEAD_START_NS);
    lock = local_listen(name);
    if (lock < 0 && errno == EADDRINUSE)
        return;
    snprintf(claim, sizeof(claim), ".hpcprof-%016" PRIx64, name);
    if (!identity_on_one_node(identity)) {
        claimed = symlink("said", claim) == 0;
        if (!claimed && errno == EEXIST)
            return;
    }
    say("%s", text);
    wait_for(HOLD_NS);
    if (claimed)
        unlink(claim);
}

int refuse(const struct identity *identity, int status, const struct error *err)
{
    struct identity found;

    if (!identity) {
        identity_find(&found);
        identity = &found;
    }
    if (identity->size == 1)
        say("%s", err->text);
    else
        say_once(identity, err->text);
    return status;
}
