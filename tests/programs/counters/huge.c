/* huge.c - a process that is hard to attach to: 400 GB mapped, 60,000
 * mappings, and 500 threads that come and go. It echoes its input until that
 * ends, and fails if a sleep was interrupted.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define THREADS 500
#define MAPPINGS 60000
#define SPARSE_BYTES ((size_t)400 << 30)

static sem_t vacancies;
static atomic_int interruptions;

__attribute__((noinline)) static void crunch(void)
{
    for (volatile int i = 0; i < 100000; i++)
        continue;
}

static void *come_and_go(void *number)
{
    crunch();
    interruptions += usleep(500000 + (size_t)number * 7919 % 1000000) != 0;
    sem_post(&vacancies);
    return NULL;
}

static void *hire(void *unused)
{
    pthread_attr_t attr;
    pthread_t thread;

    pthread_attr_init(&attr);
    pthread_attr_setstacksize(&attr, 256 << 10);
    pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
    for (size_t number = 0; sem_wait(&vacancies) == 0; number++)
        if (pthread_create(&thread, &attr, come_and_go, (void *)number) != 0)
            exit(2);
    interruptions++;
    return unused;
}

static void *work_steadily(void *unused)
{
    for (;;) {
        for (int i = 0; i < 20; i++)
            crunch();
        interruptions += usleep(5000) != 0;
    }
    return unused;
}

int main(void)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    pthread_t thread;
    char line[64];

    if (mmap(NULL, SPARSE_BYTES, PROT_READ | PROT_WRITE, flags, -1, 0) ==
        MAP_FAILED)
        return 2;
    /* Neighbours with equal rights would be joined. */
    for (int i = 0; i < MAPPINGS; i++)
        if (mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, flags, -1, 0) ==
            MAP_FAILED)
            return 2;
    sem_init(&vacancies, 0, THREADS);
    pthread_create(&thread, NULL, hire, NULL);
    pthread_create(&thread, NULL, work_steadily, NULL);
    while (fgets(line, sizeof(line), stdin)) {
        fputs(line, stdout);
        fflush(stdout);
    }
    return interruptions > 0;
}
