/* preload.c - what goes into the application: the probe and its region. */
#include "launcher/preload.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/install.h"
#include "common/tables/region.h"
#include "launcher/program.h"

#define PROBE "libhpcprof-probe.so"
#define MPI_SHIM "libhpcprof-mpi.so"

/* The region must be no more than this part of a limited address space. */
#define ADDRESS_SPACE_SHARE 4

struct reason {
    const char *code;
    const char *clause;
};

static const struct reason reasons[] = {
    [PROGRAM_STATIC] = {"static_program", "the program is statically linked"},
    [PROGRAM_FOREIGN] = {"foreign_program",
                         "the program is built for another processor or C "
                         "library"},
    [PROGRAM_SANITIZED] = {"sanitized_program",
                           "the program is built with a sanitizer, such as "
                           "ASan"},
    [PROGRAM_PRIVILEGED] = {"setuid_program",
                            "the program is set-user-ID or set-group-ID"},
    [PROGRAM_CONTAINER] = {"container",
                           "the command is a container runtime; to profile "
                           "inside, bind hpcprof's installation into the "
                           "container and put " HPCPROF_COMMAND
                           " just before your program"},
};

static void decline(struct brief *brief, const char *code, const char *clause)
{
    snprintf(brief->not_preloaded_code, sizeof(brief->not_preloaded_code), "%s",
             code);
    snprintf(brief->why_not_preloaded, sizeof(brief->why_not_preloaded), "%s",
             clause);
}

static int add_library(struct preload *preload, const char *name,
                       struct error *err)
{
    size_t used = strlen(preload->libraries);
    char path[PATH_MAX];

    if (install_find(name, path, err) < 0)
        return -1;
    /* LD_PRELOAD cannot quote, so such a folder goes by another name. */
    if (strpbrk(path, " :$")) {
        int folder;

        path[strlen(path) - strlen(name)] = '\0';
        folder = open(path, O_PATH | O_CLOEXEC);
        if (folder < 0)
            return error_errno(err, "cannot open %s", path);
        snprintf(path, sizeof(path), "/proc/%d/fd/%d/%s", getpid(), folder,
                 name);
    }
    snprintf(preload->libraries + used, sizeof(preload->libraries) - used,
             "%s%s", used ? ":" : "", path);
    return 0;
}

static int check_limits(struct error *err)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_AS, &limit) == 0 &&
        limit.rlim_cur < ADDRESS_SPACE_SHARE * REGION_BYTES)
        return error_set(err, "'ulimit -v' is under %zu MB",
                         ADDRESS_SPACE_SHARE * REGION_BYTES >> 20);
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_max < REGION_BYTES)
        return error_set(err,
                         "'ulimit -f' is under the %zu MB that shared memory "
                         "needs",
                         REGION_BYTES >> 20);
    return 0;
}

/* The limit on a file's size applies to a memfd too. */
static int fill_region(int fd, const struct region *header)
{
    size_t size = offsetof(struct region, modules);
    struct rlimit limit = {0};
    bool done;

    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    done = fchmod(fd, 0600) == 0 && ftruncate(fd, REGION_BYTES) == 0 &&
           pwrite(fd, header, size, 0) == (ssize_t)size;
    setrlimit(RLIMIT_FSIZE, &limit);
    /* Truncating it would kill whoever has it mapped. */
    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL);
    return done ? 0 : -1;
}

static int make_region(const struct options *options, const struct brief *brief,
                       struct error *err)
{
    static struct region header; /* only its first page is touched */
    int fd = memfd_create("hpcprof", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    header.magic = REGION_MAGIC;
    header.rank = brief->identity.rank;
    header.size = brief->identity.size;
    header.measure_from_ns = brief->measure_from_ns;
    header.launcher_pid = getpid();
    if (rank_is_sampled(options, header.rank))
        header.frequency_hz = (uint32_t)options->frequency_hz;
    if (fd >= 0 && fill_region(fd, &header) == 0)
        return fd;
    error_errno(err, "shared memory cannot be made");
    if (fd >= 0)
        close(fd);
    return -1;
}

void preload_prepare(struct preload *preload, const struct options *options,
                     struct brief *brief)
{
    enum program_kind kind = PROGRAM_ORDINARY;
    char path[PATH_MAX];
    struct error err;

    preload->region_fd = -1;
    preload->libraries[0] = '\0';
    if (options->no_preload) {
        decline(brief, "", "--no-preload was given");
        return;
    }
    if (program_find(options->operands.list.items[0], path) == 0)
        kind = program_inspect(path);
    if (kind != PROGRAM_ORDINARY) {
        decline(brief, reasons[kind].code, reasons[kind].clause);
        return;
    }
    if (check_limits(&err) == 0 && add_library(preload, PROBE, &err) == 0)
        preload->region_fd = make_region(options, brief, &err);
    if (preload->region_fd < 0) {
        decline(brief, "not_preloaded", err.text);
        return;
    }
    add_library(preload, MPI_SHIM, NULL);
    snprintf(preload->region_path, sizeof(preload->region_path),
             "/proc/%d/fd/%d", getpid(), preload->region_fd);
    brief->preloaded = true;
}

static void prepend(const char *variable, const char *text)
{
    const char *old = getenv(variable);
    char *joined = NULL;

    if (!old || !old[0])
        setenv(variable, text, 1);
    else if (strncmp(old, text, strlen(text)) != 0 &&
             asprintf(&joined, "%s:%s", text, old) >= 0) {
        setenv(variable, joined, 1);
        free(joined);
    }
}

void preload_export(const struct preload *preload)
{
    if (preload->region_fd < 0)
        return;
    setenv(REGION_VARIABLE, preload->region_path, 1);
    prepend("LD_PRELOAD", preload->libraries);
    /* For a sanitized program that a script starts. */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void preload_set_agent(const struct preload *preload, pid_t agent)
{
    struct region *region;

    if (preload->region_fd < 0)
        return;
    region = mmap(NULL, offsetof(struct region, modules),
                  PROT_WRITE | PROT_READ, MAP_SHARED, preload->region_fd, 0);
    if (region == MAP_FAILED)
        return;
    atomic_store(&region->agent_pid, agent);
    munmap(region, offsetof(struct region, modules));
}
