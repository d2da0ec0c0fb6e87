// storms.cpp - does, in several threads at once, all that has made samplers
// deadlock.
//
//   storms SECONDS LIBRARY
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

#include "tests/programs/probe/planted.h"

static double end_s;
static const char *library_path;

extern "C" {

static FRAME void storm_dlopen()
{
    void *library = dlopen(library_path, RTLD_NOW);

    CHECK(library);
    reinterpret_cast<void (*)(double)>(dlsym(library, "enter"))(0);
    CHECK(dlclose(library) == 0);
}

static FRAME void storm_iterate()
{
    for (int i = 0; i < 100; i++)
        dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; },
                        nullptr);
}

static FRAME void storm_throw()
{
    try {
        throw std::runtime_error("storm");
    } catch (const std::exception &error) {
        USE(error.what());
    }
}

static FRAME void storm_malloc()
{
    for (size_t size = 1; size < 1 << 20; size *= 2) {
        void *bytes = malloc(size);

        USE(bytes);
        free(bytes);
    }
}

static void reap(pid_t child, int expected)
{
    int status;

    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == expected);
}

static FRAME void storm_fork()
{
    pid_t child = fork();

    if (child == 0)
        _exit(7);
    reap(child, 7);
}

static FRAME void storm_exec()
{
    char name[] = "true";
    char *words[] = {name, nullptr};
    pid_t child;

    CHECK(posix_spawnp(&child, name, nullptr, nullptr, words, environ) == 0);
    reap(child, 0);
}

static FRAME void *short_life(void *leave_early)
{
    for (int i = 0; i < 300000; i++)
        KEEP_FRAME();
    if (leave_early)
        pthread_exit(leave_early);
    return nullptr;
}

static FRAME void storm_threads()
{
    pthread_t threads[2];

    CHECK(pthread_create(&threads[0], nullptr, short_life, nullptr) == 0);
    CHECK(pthread_create(&threads[1], nullptr, short_life, threads) == 0);
    for (pthread_t thread : threads)
        CHECK(pthread_join(thread, nullptr) == 0);
}
}

static void *repeat(void *storm)
{
    while (wall_s() < end_s)
        reinterpret_cast<void (*)()>(storm)();
    return nullptr;
}

int main(int argc, char **argv)
{
    void (*storms[])() = {storm_dlopen, storm_iterate, storm_throw,
                          storm_malloc, storm_fork,    storm_exec,
                          storm_threads};
    pthread_t threads[sizeof(storms) / sizeof(*storms)];
    size_t count = 0;

    CHECK(argc == 3);
    end_s = wall_s() + strtod(argv[1], nullptr);
    library_path = argv[2];
    for (auto storm : storms)
        CHECK(pthread_create(&threads[count++], nullptr, repeat,
                             reinterpret_cast<void *>(storm)) == 0);
    for (pthread_t thread : threads)
        CHECK(pthread_join(thread, nullptr) == 0);
    puts("calm");
    return 0;
}
