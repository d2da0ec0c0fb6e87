/* application.c - the user's program, as the launcher's child. */
#include "launcher/application.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/shipping/helper.h"
#include "launcher/core.h"

void application_init(struct application *application)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &application->mask);
    /* If it were ignored, the kernel would discard the exit status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL},
              &application->on_child);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

static _Noreturn void execute(const struct application *application,
                              char *const *words, int gate, pid_t launcher)
{
    char go;
    int code;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Yama lets only ancestors read a process, and the agent is a sibling. */
    prctl(PR_SET_PTRACER, launcher);
    if (read(gate, &go, 1) != 1 || getppid() != launcher)
        _exit(EXIT_USAGE);
    sigaction(SIGCHLD, &application->on_child, NULL);
    sigprocmask(SIG_SETMASK, &application->mask, NULL);
    execvp(words[0], words);
    code = errno;
    send(gate, &code, sizeof(code), MSG_NOSIGNAL);
    _exit(EXIT_NOT_FOUND);
}

int application_fork(struct application *application, char *const *words,
                     const struct preload *preload, struct error *err)
{
    pid_t launcher = getpid();
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, "cannot make a socket");
    application->pid = fork();
    if (application->pid == 0) {
        close(ends[0]);
        preload_export(preload);
        execute(application, words, ends[1], launcher);
    }
    if (application->pid < 0) {
        error_errno(err, "cannot fork");
        close(ends[0]);
    }
    close(ends[1]);
    application->gate = ends[0];
    return application->pid < 0 ? -1 : 0;
}

/* The launcher's own close on exec, and these do not. Sockets stay, since Hydra
 * kills the job as soon as a crashed rank's PMI_FD is closed.
 */
static void close_if_inherited(int fd)
{
    struct stat status;

    if (fcntl(fd, F_GETFD) == 0 && fstat(fd, &status) == 0 &&
        !S_ISSOCK(status.st_mode))
        close(fd);
}

/* The other ends of its pipes and locks must notice when it closes them. */
static void let_go_of_descriptors(void)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (null >= 0) {
        dup2(null, STDIN_FILENO);
        dup2(null, STDOUT_FILENO);
        close(null);
    }
    helper_each_fd(STDERR_FILENO + 1, close_if_inherited);
}

int application_release(struct application *application)
{
    int code = 0;

    let_go_of_descriptors();
    send(application->gate, "", 1, MSG_NOSIGNAL);
    if (recv(application->gate, &code, sizeof(code), MSG_WAITALL) !=
        sizeof(code))
        code = 0;
    close(application->gate);
    return code;
}

bool application_ended(const struct application *application,
                       struct outcome *outcome)
{
    siginfo_t info = {0};

    *outcome = (struct outcome){0};
    /* Only the bare system call gives the usage without reaping. */
    if (syscall(SYS_waitid, P_PID, application->pid, &info,
                WEXITED | WNOHANG | WNOWAIT, &outcome->rusage) < 0 ||
        info.si_pid == 0)
        return false;
    outcome->at_ns = clock_now_ns();
    if (info.si_code == CLD_EXITED)
        outcome->exit_code = info.si_status;
    else
        outcome->signal = info.si_status;
    outcome->dumped_core = info.si_code == CLD_DUMPED;
    return true;
}

void raise_unblocked(int signal_number)
{
    sigset_t one;

    sigemptyset(&one);
    sigaddset(&one, signal_number);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

int application_mirror(const struct application *application,
                       const struct outcome *outcome)
{
    waitpid(application->pid, NULL, 0);
    if (!outcome->signal)
        return outcome->exit_code;
    /* The launcher's core must not replace the application's. */
    if (!outcome->dumped_core || core_arrange_decoy() < 0)
        prctl(PR_SET_DUMPABLE, 0);
    raise_unblocked(outcome->signal);
    return 128 + outcome->signal;
}
