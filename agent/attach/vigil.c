/* vigil.c - measuring with -p or -a, until it is time to stop. */
#include "agent/attach/vigil.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/attach/archive.h"
#include "common/shipping/journal.h"
#include "common/shipping/say.h"
#include "common/shipping/wait.h"

#define FIRST_CHECKPOINT_NS (500 * NS_PER_MS)

struct vigil {
    struct options options; /* without --delay, which is simply waited out */
    struct events events;
    const struct subject *subject;
    void *state;
    sigset_t signals;
    sigset_t given_mask;
    struct rlimit given_files;
    pid_t command; /* 0 if there is none, or it has ended */
    int status;
};

static void catch_signals(struct vigil *vigil)
{
    struct sigaction hangup;

    sigemptyset(&vigil->signals);
    sigaddset(&vigil->signals, SIGINT);
    sigaddset(&vigil->signals, SIGTERM);
    sigaddset(&vigil->signals, SIGCHLD);
    /* Not under nohup. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&vigil->signals, SIGHUP);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &vigil->signals, &vigil->given_mask);
}

/* Returns false if a signal, or the command's end, says to stop. */
static bool rest_until(struct vigil *vigil, int64_t until_ns)
{
    struct timespec span = clock_timespec(later(until_ns - clock_now_ns(), 0));
    int number = sigtimedwait(&vigil->signals, NULL, &span);
    int status;

    if (number != SIGCHLD)
        return number < 0;
    if (!vigil->command || waitpid(vigil->command, &status, WNOHANG) <= 0)
        return true;
    vigil->command = 0;
    vigil->status =
        WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return false;
}

/* Events take a descriptor for each thread and CPU. */
static void allow_most_files(const struct vigil *vigil)
{
    rlim_t most = vigil->given_files.rlim_max;

    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
}

static int start_command(struct vigil *vigil, struct error *err)
{
    char *const *words = (char *const *)vigil->options.operands.list.items;
    posix_spawnattr_t attr;
    int code;

    if (vigil->options.operands.list.count == 0)
        return 0;
    posix_spawnattr_init(&attr);
    posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attr, &vigil->given_mask);
    setrlimit(RLIMIT_NOFILE, &vigil->given_files);
    code = posix_spawnp(&vigil->command, words[0], NULL, &attr, words, environ);
    allow_most_files(vigil);
    posix_spawnattr_destroy(&attr);
    if (code == 0)
        return 0;
    vigil->status = code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
    return error_set(err, "cannot run '%s': %s", words[0], strerror(code));
}

static int begin(struct vigil *vigil, double delay_s, struct error *err)
{
    const struct options *options = &vigil->options;
    int64_t from_ns = clock_now_ns() + (int64_t)(delay_s * NS_PER_S);

    if (options->whole_node && options->pids.list.count > 0)
        return error_set(err, "-a and -p exclude each other");
    if (events_from_options(&vigil->events, options, err) < 0)
        return -1;
    while (clock_now_ns() < from_ns)
        if (!rest_until(vigil, from_ns))
            return error_set(err, "stopped before --delay had passed");
    getrlimit(RLIMIT_NOFILE, &vigil->given_files);
    allow_most_files(vigil);
    vigil->state = vigil->subject->create(options, &vigil->events, err);
    return vigil->state ? start_command(vigil, err) : -1;
}

static void watch(struct vigil *vigil, struct archive *archive)
{
    const struct options *options = &vigil->options;
    int64_t start_ns = clock_now_ns();
    int64_t checkpoint_ns = start_ns + FIRST_CHECKPOINT_NS;
    int64_t end_ns = options->duration_s > 0
                         ? start_ns + (int64_t)(options->duration_s * NS_PER_S)
                         : NEVER;
    int64_t next_ns = start_ns;

    if (end_ns == NEVER && !vigil->command && !options->quiet)
        say("measuring until Ctrl-C");
    while (
        rest_until(vigil, earlier(next_ns, earlier(checkpoint_ns, end_ns)))) {
        int64_t now_ns = clock_now_ns();

        next_ns = vigil->subject->poll(vigil->state, now_ns);
        if (next_ns < 0 || now_ns >= end_ns)
            break;
        if (now_ns >= checkpoint_ns) {
            checkpoint_ns = now_ns + journal_interval_ns(now_ns - start_ns);
            archive_checkpoint(archive, checkpoint_ns);
        }
    }
    vigil->subject->stop(vigil->state);
}

int vigil_keep(const struct options *options)
{
    struct vigil vigil = {.options = *options,
                          .subject = options->whole_node ? &subject_node
                                                         : &subject_processes,
                          .status = EXIT_USAGE};
    struct error err = {.text = "out of memory"};
    struct archive *archive = NULL;

    vigil.options.delay_s = 0;
    catch_signals(&vigil);
    if (begin(&vigil, options->delay_s, &err) == 0)
        archive = archive_create(options, vigil.subject, vigil.state);
    if (archive) {
        vigil.status = 0;
        watch(&vigil, archive);
    } else {
        say("%s", err.text);
    }
    if (vigil.command)
        kill(vigil.command, SIGTERM);
    if (archive && archive_close(archive) < 0 && vigil.status == 0)
        vigil.status = EXIT_USAGE;
    archive_destroy(archive);
    vigil.subject->destroy(vigil.state);
    events_clear(&vigil.events);
    return vigil.status;
}
