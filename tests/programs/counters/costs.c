/* costs.c - a program whose costs are planted: costs STEP...
 *
 * Each step is a word and a number. They run in order, each in a function of
 * its own, and at the end the program prints its own CPU seconds.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STEP __attribute__((noinline)) static void

static double cpu_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void use_cpu(double seconds)
{
    double until = cpu_s() + seconds;

    while (cpu_s() < until)
        for (volatile int i = 0; i < 200000; i++)
            continue;
}

STEP warm_up(double seconds)
{
    use_cpu(seconds + 1e-9);
}

STEP spin(double seconds)
{
    use_cpu(seconds);
}

STEP touch_pages(double pages)
{
    size_t page = sysconf(_SC_PAGESIZE);
    size_t size = (size_t)pages * page;
    volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size);
}

STEP nap(double times)
{
    for (int i = 0; i < times; i++)
        usleep(1000);
}

/* Between the first two CPUs that it may use. */
STEP hop(double times)
{
    cpu_set_t allowed;
    cpu_set_t one;
    int cpus[2] = {0};
    int found = 0;

    sched_getaffinity(0, sizeof(allowed), &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            cpus[found++] = cpu;
    for (int i = 0; i < times; i++) {
        CPU_ZERO(&one);
        CPU_SET(cpus[i % 2], &one);
        sched_setaffinity(0, sizeof(one), &one);
    }
    sched_setaffinity(0, sizeof(allowed), &allowed);
}

STEP write_kilobytes(double times)
{
    static const char kilobyte[1000];
    int fd = open("/dev/null", O_WRONLY);

    for (int i = 0; i < times; i++)
        if (write(fd, kilobyte, sizeof(kilobyte)) < 0)
            exit(1);
    close(fd);
}

/* A child takes the remaining steps, and its parent only waits. */
STEP go_on_in_child(double unused)
{
    (void)unused;
    if (fork() == 0)
        return;
    wait(NULL);
    exit(0);
}

static const struct {
    const char *word;
    void (*run)(double amount);
} steps[] = {
    {"warm", warm_up},          {"spin", spin}, {"touch", touch_pages},
    {"write", write_kilobytes}, {"nap", nap},   {"hop", hop},
    {"fork", go_on_in_child},
};

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2)
        for (size_t s = 0; s < sizeof(steps) / sizeof(steps[0]); s++)
            if (strcmp(argv[i], steps[s].word) == 0)
                steps[s].run(strtod(argv[i + 1], NULL));
    printf("%f\n", cpu_s());
    return 0;
}
