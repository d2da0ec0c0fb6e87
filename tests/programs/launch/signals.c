/* signals.c - prints the number of each signal that it gets, until SIGUSR2.
 *
 * With an argument, it first moves to a process group of its own.
 */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const int wanted[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2, SIGRTMIN};
    sigset_t set;
    int number;

    (void)argv;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof(wanted) / sizeof(wanted[0]); i++)
        sigaddset(&set, wanted[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    if (argc > 1)
        setpgid(0, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("ready %d\n", getpid());
    while (sigwait(&set, &number) == 0 && number != SIGUSR2)
        printf("%d\n", number);
    return 0;
}
