/* shapes.c - CPU time under stacks that defeat frame-pointer unwinders.
 *
 *   shapes SECONDS [LIBRARY...]
 */
#include <alloca.h>
#include <dlfcn.h>
#include <signal.h>
#include <string.h>

#include "tests/programs/probe/planted.h"

#define REPEAT(seconds, count, statement)                                      \
    for (double end = cpu_s() + (seconds); cpu_s() < end;)                     \
        for (int i = 0; i < (count); i++) {                                    \
            statement;                                                         \
        }

static char from[1 << 16];
static char to[1 << 16];
static volatile size_t size = sizeof(to);
static double unit_s;

static FRAME void copy_much(void)
{
    REPEAT(3 * unit_s, 500, USE(memcpy(to, from, size)));
}

static FRAME void copy_little(void)
{
    REPEAT(unit_s, 500, USE(memcpy(to, from, size)));
}

static FRAME void clock_much(void)
{
    REPEAT(3 * unit_s, 20000, wall_s());
}

static FRAME void clock_little(void)
{
    REPEAT(unit_s, 20000, wall_s());
}

/* So cheap a function leaves much of the time in the PLT. */
static FRAME void hop_much(void)
{
    REPEAT(3 * unit_s, 200000, USE(strlen(from + size - 1)));
}

static FRAME void hop_little(void)
{
    REPEAT(unit_s, 200000, USE(strlen(from + size - 1)));
}

static FRAME void recurse(int depth)
{
    if (depth > 1)
        recurse(depth - 1);
    else
        burn(unit_s);
    KEEP_FRAME();
}

static FRAME void huge_frame(void)
{
    char bytes[1 << 20];

    USE(bytes);
    burn(unit_s);
    USE(bytes);
}

static FRAME void with_alloca(void)
{
    _Alignas(256) char aligned[256];
    char *bytes = alloca(size);

    USE(aligned);
    USE(bytes);
    burn(unit_s);
    USE(bytes);
}

static FRAME void in_handler(int number)
{
    (void)number;
    burn(unit_s);
    KEEP_FRAME();
}

static FRAME void signalled(void)
{
    struct sigaction action = {.sa_handler = in_handler};

    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
}

static FRAME void load_and_unload(char **paths)
{
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);

        CHECK(library);
        ((void (*)(double))dlsym(library, "enter"))(unit_s);
        CHECK(dlclose(library) == 0);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    unit_s = strtod(argv[1], NULL);
    TIMED(cpu_s, copy_much);
    TIMED(cpu_s, copy_little);
    TIMED(cpu_s, clock_much);
    TIMED(cpu_s, clock_little);
    TIMED(cpu_s, hop_much);
    TIMED(cpu_s, hop_little);
    TIMED(cpu_s, recurse, 500);
    TIMED(cpu_s, huge_frame);
    TIMED(cpu_s, with_alloca);
    TIMED(cpu_s, signalled);
    TIMED(cpu_s, load_and_unload, argv + 2);
    return 0;
}
