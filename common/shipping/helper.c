/* helper.c - running hpcprof's expendable processes. */
#include "common/shipping/helper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/install.h"
#include "common/options/options.h"
#include "common/shipping/wait.h"

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

#define REAP_PATIENCE_NS (500 * NS_PER_MS)

void helper_each_fd(int first, void (*visit)(int fd))
{
    DIR *open_fds = opendir("/proc/self/fd");
    struct dirent *entry;

    if (!open_fds)
        return;
    while ((entry = readdir(open_fds))) {
        int fd = atoi(entry->d_name);

        if (entry->d_name[0] != '.' && fd >= first && fd != dirfd(open_fds))
            visit(fd);
    }
    closedir(open_fds);
}

static void close_one(int fd)
{
    close(fd);
}

void helper_close_from(int first)
{
    if (syscall(SYS_close_range, first, ~0U, 0) < 0)
        helper_each_fd(first, close_one);
}

static void arrange_fds(const int *wanted)
{
    int null = open("/dev/null", O_RDWR);
    int copies[HELPER_FDS];

    for (int i = 0; i < HELPER_FDS; i++)
        copies[i] =
            fcntl(wanted[i] < 0 ? null : wanted[i], F_DUPFD, HELPER_FDS);
    for (int i = 0; i < HELPER_FDS; i++)
        if (copies[i] < 0 || dup2(copies[i], i) < 0)
            _exit(EXIT_CANNOT_EXECUTE);
    helper_close_from(HELPER_FDS);
}

static void block_signals(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    sigset_t blocked;

    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static void set_limits(const struct helper *helper)
{
    struct rlimit cap = {helper->memory_bytes, helper->memory_bytes};
    struct rlimit limit = {0};
    cpu_set_t all;

    setrlimit(RLIMIT_CORE, &limit);
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    if (helper->memory_bytes)
        setrlimit(RLIMIT_DATA, &cap);
    memset(&all, 0xff, sizeof(all));
    if (helper->any_cpu)
        sched_setaffinity(0, sizeof(all), &all);
}

pid_t helper_start(const struct helper *helper, struct error *err)
{
    pid_t parent = getpid();
    char path[PATH_MAX];
    pid_t pid;

    if (helper->part[0] == '/')
        snprintf(path, sizeof(path), "%s", helper->part);
    else if (install_find(helper->part, path, err) < 0)
        return -1;
    pid = fork();
    if (pid < 0)
        return error_errno(err, "cannot start %s", helper->part);
    if (pid > 0)
        return pid;
    block_signals();
    if (helper->outlives)
        setpgid(0, 0);
    else if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        _exit(EXIT_CANNOT_EXECUTE);
    set_limits(helper);
    arrange_fds(helper->fds);
    execv(path, helper->argv);
    _exit(EXIT_CANNOT_EXECUTE);
}

static bool reap(pid_t pid, int *status, int64_t deadline_ns)
{
    for (int64_t pause_ns = 50 * NS_PER_US;; pause_ns += pause_ns / 2) {
        pid_t reaped = waitpid(pid, status, WNOHANG);

        if (reaped != 0 || clock_now_ns() >= deadline_ns)
            return reaped > 0;
        wait_for(earlier(pause_ns, 20 * NS_PER_MS));
        pause_ns = earlier(pause_ns, NS_PER_S);
    }
}

void helper_kill(pid_t pid)
{
    kill(pid, SIGKILL);
    reap(pid, NULL, clock_now_ns() + REAP_PATIENCE_NS);
}

/* Returns when the helper has closed its end, or at the deadline. */
static void converse(int fd, const struct bytes *input, struct bytes *output,
                     int64_t deadline_ns)
{
    struct pollfd entry = {.fd = fd, .events = POLLIN | POLLOUT};
    size_t left = input ? input->data.count : 0;

    while (wait_events(&entry, 1, deadline_ns) > 0 &&
           clock_now_ns() < deadline_ns) {
        char piece[1 << 14];
        ssize_t moved = 0;

        if (left > 0)
            moved = send(fd, input->data.items + input->data.count - left, left,
                         MSG_DONTWAIT | MSG_NOSIGNAL);
        left -= moved > 0 ? (size_t)moved : 0;
        if (left == 0 && (entry.events & POLLOUT)) {
            shutdown(fd, SHUT_WR);
            entry.events = POLLIN;
        }
        moved = recv(fd, piece, sizeof(piece), MSG_DONTWAIT);
        if (moved == 0 || (moved < 0 && errno != EAGAIN))
            return;
        if (moved > 0 && output && bytes_add(output, piece, moved) < 0)
            return;
    }
}

int helper_run(const struct helper *helper, const struct bytes *input,
               struct bytes *output, int64_t deadline_ns, struct error *err)
{
    struct helper connected = *helper;
    int status = 0;
    int ends[2];
    pid_t pid;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, "cannot start %s", helper->part);
    connected.fds[STDIN_FILENO] = ends[1];
    if (output)
        connected.fds[STDOUT_FILENO] = ends[1];
    pid = helper_start(&connected, err);
    close(ends[1]);
    if (pid > 0)
        converse(ends[0], input, output, deadline_ns);
    close(ends[0]);
    if (pid < 0)
        return -1;
    if (!reap(pid, &status, deadline_ns)) {
        helper_kill(pid);
        return error_set(err, "%s did not finish in time", helper->part);
    }
    if (WIFSIGNALED(status))
        return error_set(err, "%s died of signal %d", helper->part,
                         WTERMSIG(status));
    return WEXITSTATUS(status);
}
