/* witness.c - a process that gets the signals that are sent to the whole job.
 */
#include "launcher/witness.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/shipping/helper.h"
#include "common/shipping/wait.h"

#define LAUNCHER_FD 0

static _Noreturn void testify(int launcher)
{
    struct pollfd fds[] = {{.fd = LAUNCHER_FD, .events = POLLIN},
                           {.events = POLLIN}};
    sigset_t all;

    /* What 'pkill hpcprof' sends must count as sent to the launcher alone. */
    prctl(PR_SET_NAME, "signal-witness");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(launcher, LAUNCHER_FD);
    helper_close_from(LAUNCHER_FD + 1);
    sigfillset(&all);
    fds[1].fd = signalfd(-1, &all, SFD_NONBLOCK);
    while (wait_events(fds, COUNT_OF(fds), NEVER) > 0) {
        struct signalfd_siginfo info;
        struct sighting sighting = {0};

        while (read(fds[1].fd, &info, sizeof(info)) == sizeof(info)) {
            sighting = (struct sighting){.signal = (int)info.ssi_signo,
                                         .sender = (pid_t)info.ssi_pid,
                                         .at_ns = clock_now_ns()};
            send(LAUNCHER_FD, &sighting, sizeof(sighting), 0);
        }
        if (!fds[0].revents)
            continue;
        if (recv(LAUNCHER_FD, &sighting, sizeof(sighting), 0) <= 0)
            break;
        sighting.signal = 0;
        send(LAUNCHER_FD, &sighting, sizeof(sighting), 0);
    }
    _exit(0);
}

void witness_start(struct witness *witness)
{
    int ends[2];

    *witness = (struct witness){.fd = -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    witness->pid = fork();
    if (witness->pid == 0)
        testify(ends[1]);
    close(ends[1]);
    if (witness->pid < 0)
        close(ends[0]);
    else
        witness->fd = ends[0];
}

void witness_stop(struct witness *witness)
{
    if (witness->fd < 0)
        return;
    kill(witness->pid, SIGKILL);
    waitpid(witness->pid, NULL, 0);
    close(witness->fd);
    witness->fd = -1;
}

void witness_summon(struct witness *witness)
{
    siginfo_t info = {0};

    if (witness->fd < 0)
        return;
    if (waitid(P_PID, witness->pid, &info, WSTOPPED | WNOHANG) == 0 &&
        info.si_pid != 0)
        kill(witness->pid, SIGCONT);
    send(witness->fd, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

bool witness_next(struct witness *witness, struct sighting *sighting,
                  int64_t deadline_ns)
{
    if (witness->fd < 0 || !wait_readable(witness->fd, deadline_ns))
        return false;
    if (recv(witness->fd, sighting, sizeof(*sighting), 0) == sizeof(*sighting))
        return sighting->signal != 0;
    witness_stop(witness);
    witness_start(witness);
    return false;
}
