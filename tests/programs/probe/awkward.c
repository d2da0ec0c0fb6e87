/* awkward.c - treats signals, descriptors and stacks as profilers wish that
 * programs did not, and checks that all behaves as it would without one.
 *
 *   awkward HABIT
 */
#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "tests/programs/probe/planted.h"

#define WORK_S 0.1

static volatile sig_atomic_t received;

static void count(int number)
{
    (void)number;
    received++;
}

static FRAME void *work(void *unused)
{
    burn(WORK_S);
    KEEP_FRAME();
    return unused;
}

static void work_in_thread(void *(*function)(void *), size_t stack_bytes)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
    CHECK(pthread_create(&thread, &attributes, function, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void *work_blocked(void *unused)
{
    sigset_t set;

    work(NULL);
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &set) == 0);
    CHECK(sigismember(&set, SIGURG));
    sigfillset(&set);
    CHECK(sigtimedwait(&set, NULL, &(struct timespec){0}) < 0);
    return unused;
}

static void block_all(void)
{
    sigset_t all;

    sigfillset(&all);
    CHECK(sigprocmask(SIG_SETMASK, &all, NULL) == 0);
    work_in_thread(work_blocked, 1 << 20);
    CHECK(raise(SIGURG) == 0);
    burn(WORK_S / 4);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) == SIGURG);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0);
}

static void reset_all(void)
{
    struct sigaction old;

    CHECK(sigaction(SIGSEGV, NULL, &old) == 0 && old.sa_handler == SIG_DFL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    CHECK(signal(SIGURG, SIG_IGN) == SIG_DFL);
    work(NULL);
}

static void use_sigurg(void)
{
    sigset_t urgent;
    sigset_t none;

    CHECK(signal(SIGURG, count) == SIG_DFL);
    work(NULL);
    CHECK(received == 0 && raise(SIGURG) == 0 && received == 1);
    sigemptyset(&none);
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    CHECK(sigprocmask(SIG_BLOCK, &urgent, NULL) == 0);
    burn(WORK_S / 4);
    CHECK(sigtimedwait(&urgent, NULL, &(struct timespec){0}) < 0);
    CHECK(kill(getpid(), SIGURG) == 0 && received == 1);
    CHECK(sigsuspend(&none) < 0 && received == 2);
    CHECK(signal(SIGURG, SIG_DFL) == count);
}

static void use_sigprof(void)
{
    struct itimerval every = {.it_interval.tv_usec = 10000,
                              .it_value.tv_usec = 10000};

    signal(SIGPROF, count);
    CHECK(setitimer(ITIMER_PROF, &every, NULL) == 0);
    work(NULL);
    while (received == 0)
        burn(WORK_S / 10);
}

static void close_all(void)
{
    for (int fd = 0; fd < 1024; fd++)
        close(fd);
    work_in_thread(work, 1 << 20);
    CHECK(dup2(0, 1) < 0 && pipe((int[2]){0}) == 0 && dup(0) == 2);
}

/* Too little is left for the kernel's signal frame. */
static void *work_at_the_brink(void *unused)
{
    pthread_attr_t attributes;
    size_t size;
    void *lowest;

    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &lowest, &size) == 0);
    cpu_s();
    {
        char filler[(char *)&size - (char *)lowest - 700];

        USE(filler);
        work(NULL);
        USE(filler);
    }
    return unused;
}

static void tiny_stack(void)
{
    work_in_thread(work_at_the_brink, PTHREAD_STACK_MIN);
}

/* No signal of the program's own ever comes to it, so it must stay clean. */
static void small_signal_stack(void)
{
    static char bytes[1 << 16];
    stack_t stack = {.ss_sp = bytes + (1 << 15), .ss_size = 6144};
    stack_t old;

    CHECK(sigaltstack(&stack, &old) == 0 && old.ss_flags == SS_DISABLE);
    work(NULL);
    CHECK(sigaltstack(NULL, &old) == 0 && old.ss_sp == stack.ss_sp);
    for (size_t i = 0; i < sizeof(bytes); i++)
        CHECK(bytes[i] == 0);
}

static void *volatile handler_stack;

static void note_stack(int number)
{
    (void)number;
    handler_stack = __builtin_frame_address(0);
}

/* As coroutine libraries do, to get onto a new stack. */
static void used_signal_stack(void)
{
    static char bytes[1 << 16];
    struct sigaction action = {.sa_handler = note_stack,
                               .sa_flags = SA_ONSTACK};

    CHECK(sigaltstack(&(stack_t){.ss_sp = bytes, .ss_size = sizeof(bytes)},
                      NULL) == 0);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
    CHECK((size_t)((char *)handler_stack - bytes) < sizeof(bytes));
    work(NULL);
}

static int work_c11(void *unused)
{
    return work(unused) != NULL;
}

static void c11_thread(void)
{
    thrd_t thread;
    int status;

    CHECK(thrd_create(&thread, work_c11, NULL) == thrd_success);
    CHECK(thrd_join(thread, &status) == thrd_success && status == 0);
}

static void fork_child(void)
{
    pid_t child = fork();
    int status;

    if (child == 0)
        _exit(work(NULL) != NULL);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static char *page;
static sigjmp_buf retreat;

static void mend(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    if (info->si_addr != page)
        siglongjmp(retreat, 1);
    mprotect(page, 1, PROT_READ | PROT_WRITE);
}

/* As garbage collectors and virtual machines do. */
static void mend_faults(void)
{
    struct sigaction action = {.sa_sigaction = mend, .sa_flags = SA_SIGINFO};

    page = mmap(NULL, 2, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED && sigaction(SIGSEGV, &action, NULL) == 0);
    for (int i = 0; i < 1000; i++) {
        *(volatile char *)page = 1;
        mprotect(page, 1, PROT_NONE);
    }
    if (!sigsetjmp(retreat, 1))
        ((volatile char *)page)[1] = 1;
    work(NULL);
}

static long status_kb(const char *key)
{
    FILE *file = fopen("/proc/self/status", "r");
    char line[256];

    CHECK(file);
    do
        CHECK(fgets(line, sizeof(line), file));
    while (strncmp(line, key, strlen(key)) != 0);
    fclose(file);
    return strtol(line + strlen(key), NULL, 10);
}

static bool is_resident(void *start)
{
    unsigned char resident;

    CHECK(start != MAP_FAILED && mincore(start, 1, &resident) == 0);
    return resident & 1;
}

static void *new_page(void)
{
    return mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                -1, 0);
}

static void *check_locked(void *kb)
{
    CHECK(status_kb("VmLck:") < *(long *)kb + 400);
    return work(NULL);
}

/* As real-time programs do. Only its own memory is locked and filled. */
static void lock_memory(void)
{
    void *earlier = new_page();
    pthread_attr_t attributes;
    pthread_t thread;
    long kb;

    CHECK(mlockall(MCL_CURRENT | MCL_ONFAULT) == 0 && !is_resident(earlier));
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    CHECK(is_resident(earlier) && is_resident(new_page()));
    kb = status_kb("VmLck:");
    CHECK(kb > 1000 && kb < 8000 && status_kb("RssShmem:") < 1000);
    CHECK(mallopt(M_ARENA_MAX, 1) == 1);
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
    CHECK(pthread_create(&thread, &attributes, check_locked, &kb) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(mlockall(MCL_CURRENT) == 0 && !is_resident(new_page()));
    CHECK(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){1 << 20, 1 << 20}) == 0);
    CHECK(geteuid() == 0 || (mlockall(MCL_CURRENT) < 0 && errno == ENOMEM));
}

static FRAME void nap(void)
{
    usleep(400000);
    KEEP_FRAME();
}

static void *work_and_nap(void *unused)
{
    work(unused);
    nap();
    return unused;
}

static void *succeed_main(void *first)
{
    CHECK(pthread_join(*(pthread_t *)first, NULL) == 0);
    work_in_thread(work_and_nap, 1 << 20);
    return NULL;
}

/* From then on, /proc/PID shows no mappings and gives access to no memory. */
static void end_main_first(void)
{
    static pthread_t first;
    pthread_t second;

    first = pthread_self();
    CHECK(pthread_create(&second, NULL, succeed_main, &first) == 0);
    pthread_exit(NULL);
}

#define HABIT(function)                                                        \
    {                                                                          \
        .name = #function, .run = (function)                                   \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } habits[] = {
        HABIT(block_all),     HABIT(reset_all),          HABIT(use_sigurg),
        HABIT(use_sigprof),   HABIT(close_all),          HABIT(tiny_stack),
        HABIT(c11_thread),    HABIT(small_signal_stack), HABIT(fork_child),
        HABIT(mend_faults),   HABIT(used_signal_stack),  HABIT(lock_memory),
        HABIT(end_main_first)};

    for (size_t i = 0; argc > 1 && i < sizeof(habits) / sizeof(*habits); i++)
        if (strcmp(argv[1], habits[i].name) == 0) {
            habits[i].run();
            return 0;
        }
    return 2;
}
