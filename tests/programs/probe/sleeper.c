/* sleeper.c - sleeps in every way between bursts of work, and checks that no
 * call is interrupted. Two of its threads compete for one core.
 *
 *   sleeper [briefly [undumpable]]
 */
#include <alloca.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/programs/probe/planted.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int channel[2];

static void nap(long ms)
{
    struct timespec span = {.tv_nsec = ms * 1000000};

    CHECK(nanosleep(&span, NULL) == 0);
}

static FRAME void in_sleep(void)
{
    nap(400);
}

static FRAME void in_poll(void)
{
    CHECK(poll(NULL, 0, 300) == 0);
}

/* As libgomp waits. On aarch64, syscall() leaves no trace on the stack. */
static FRAME void in_bare_call(void)
{
    struct timespec span = {.tv_nsec = 300000000};

    CHECK(syscall(SYS_ppoll, NULL, 0, &span, NULL, 0) == 0);
}

static FRAME void under_alloca(size_t size)
{
    char *bytes = alloca(size);

    USE(bytes);
    nap(300);
    USE(bytes);
}

static FRAME void in_read(void)
{
    char byte;

    CHECK(read(channel[0], &byte, 1) == 1);
}

static FRAME void on_lock(void)
{
    CHECK(pthread_mutex_lock(&lock) == 0);
}

static FRAME void *hold_up(void *unused)
{
    CHECK(pthread_mutex_lock(&lock) == 0);
    nap(300);
    CHECK(write(channel[1], "x", 1) == 1);
    nap(300);
    CHECK(pthread_mutex_unlock(&lock) == 0);
    return unused;
}

/* Timers expire inside these calls, which a signal would cut short. */
static FRAME void mix_work_and_calls(void)
{
    static char bytes[16 << 20];
    int zero = open("/dev/zero", O_RDONLY);

    for (double end = cpu_s() + 0.2; cpu_s() < end;) {
        CHECK(read(zero, bytes, sizeof(bytes)) == sizeof(bytes));
        CHECK(poll(NULL, 0, 0) == 0);
        nap(0);
    }
    /* On a crowded core those short turns can miss many ticks in a row. */
    burn(0.03);
    KEEP_FRAME();
}

static FRAME void *compete(void *unused)
{
    double start_s = wall_s();

    prctl(PR_SET_NAME, "rival");
    burn(0.3);
    printf("rival_%d %.6f\n", (int)syscall(SYS_gettid), wall_s() - start_s);
    return unused;
}

static FRAME void share_a_core(void)
{
    pthread_t rivals[2];
    cpu_set_t core;

    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    CHECK(sched_setaffinity(0, sizeof(core), &core) == 0);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&rivals[i], NULL, compete, NULL) == 0);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_join(rivals[i], NULL) == 0);
}

int main(int argc, char **argv)
{
    pthread_t other;

    if (argc > 2 && strcmp(argv[2], "undumpable") == 0)
        prctl(PR_SET_DUMPABLE, 0);
    TIMED(wall_s, in_sleep);
    if (argc > 1)
        return 0;
    TIMED(wall_s, in_poll);
    TIMED(wall_s, in_bare_call);
    TIMED(wall_s, under_alloca, 100000);
    CHECK(pipe(channel) == 0);
    CHECK(pthread_create(&other, NULL, hold_up, NULL) == 0);
    TIMED(wall_s, in_read);
    TIMED(wall_s, on_lock);
    CHECK(pthread_join(other, NULL) == 0);
    TIMED(cpu_s, mix_work_and_calls);
    share_a_core();
    return 0;
}
