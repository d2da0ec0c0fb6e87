/* doctor.c - 'hpcprof doctor': what works here, and the fix for the rest. */
#include "agent/attach/doctor.h"

#include <errno.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "agent/attach/list.h"
#include "agent/counters/procfs.h"
#include "agent/events/names.h"
#include "agent/node/machine.h"
#include "agent/perf/channels.h"
#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/install.h"
#include "common/shipping/names.h"

/* Each check returns -1 with the cause and the fix, or 0 and perhaps a detail.
 */
struct check {
    const char *title;
    int (*run)(struct error *note);
    bool essential;
};

static const struct event cpu_clock = {.type = PERF_TYPE_SOFTWARE,
                                       .config = {PERF_COUNT_SW_CPU_CLOCK}};

static int check_parts(struct error *note)
{
    static const char *const parts[] = {"hpcprof-agent", "hpcprof-leader",
                                        "hpcprof-merge", "libhpcprof-probe.so"};
    char path[PATH_MAX];

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (install_find(parts[i], path, note) < 0)
            return error_prefix(note, "install again");
    return 0;
}

static int check_shared_memory(struct error *note)
{
    int fd = memfd_create("hpcprof", MFD_CLOEXEC);

    if (fd < 0)
        return error_errno(note, "the sandbox must allow memfd_create");
    close(fd);
    if (access("/proc/self/fd", R_OK) < 0)
        return error_errno(note, "/proc must be mounted");
    return 0;
}

static int check_output(struct error *note)
{
    const char *output = getenv("HPCPROF_OUTPUT");

    output = output && *output ? output : ".";
    if (access(output, W_OK) < 0 && errno != ENOENT)
        return error_errno(note, "choose another directory than '%s' with -o",
                           output);
    return 0;
}

static int check_timers(struct error *note)
{
    struct sigevent silent = {.sigev_notify = SIGEV_NONE};
    timer_t timer;

    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &silent, &timer) < 0)
        return error_errno(note, "no CPU timer can be made (raise ulimit -i)");
    return timer_delete(timer);
}

static long ptrace_scope(void)
{
    char text[16] = "";

    file_read_text(text, sizeof(text), "/proc/sys/kernel/yama/ptrace_scope");
    return strtol(text, NULL, 10);
}

static int check_sleepers(struct error *note)
{
    char bytes[2] = {0};
    struct iovec from = {.iov_base = &bytes[0], .iov_len = 1};
    struct iovec to = {.iov_base = &bytes[1], .iov_len = 1};
    long scope = ptrace_scope();

    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0)
        return error_errno(note, "the sandbox must allow process_vm_readv");
    if (scope > 2 || (scope == 2 && geteuid() != 0))
        return error_set(note,
                         "kernel.yama.ptrace_scope is %ld, and it takes 1 or 0",
                         scope);
    if (scope == 1 && geteuid() != 0)
        error_set(note, "with -p, only if kernel.yama.ptrace_scope is 0");
    return 0;
}

static int check_scheduler(struct error *note)
{
    struct thread_stat stat;

    if (!procfs_thread(getpid(), getpid(), &stat))
        return error_set(note, "it takes a kernel with CONFIG_SCHED_INFO");
    return 0;
}

static int check_mpi(struct error *note)
{
    const char *prefix = "libhpcprof-mpi-";
    char pattern[PATH_MAX + 32];
    char folder[PATH_MAX];
    glob_t found = {0};
    size_t used = 0;

    if (install_find("mpi", folder, NULL) == 0) {
        snprintf(pattern, sizeof(pattern), "%s/%s*.so", folder, prefix);
        glob(pattern, 0, NULL, &found);
    }
    for (size_t i = 0; i < found.gl_pathc && used < sizeof(note->text); i++) {
        const char *name = name_of_path(found.gl_pathv[i]) + strlen(prefix);

        used += snprintf(note->text + used, sizeof(note->text) - used, "%s%.*s",
                         i ? ", " : "", (int)strcspn(name, "."), name);
    }
    globfree(&found);
    if (used == 0)
        return error_set(note, "time in MPI is estimated from samples; build "
                               "with your MPI's mpicc on the PATH");
    return 0;
}

static int check_pmix(struct error *note)
{
    if (!BUILT_WITH_PMIX)
        return error_set(note, "build with libpmix, or give -o a directory "
                               "that all nodes share");
    return 0;
}

static int check_topology(struct error *note)
{
    struct machine *machine = machine_load();
    struct topology topology = {0};

    if (!machine)
        return error_set(note, "build with hwloc, and try its lstopo here");
    machine_describe(machine, &topology);
    machine_destroy(machine);
    error_set(note, "CPUs %u, cores %u, NUMA domains %u", topology.cpus,
              topology.cores, topology.numa_nodes);
    return 0;
}

static int check_event(const struct event *event, struct error *note)
{
    struct refusal refusal;

    return event_try(event, &refusal) ? 0 : error_set(note, "%s", refusal.why);
}

static int check_perf(struct error *note)
{
    return check_event(&cpu_clock, note);
}

static int check_kernel_mode(struct error *note)
{
    struct event event = cpu_clock;

    event.modes = EVENT_USER | EVENT_KERNEL;
    return check_event(&event, note);
}

static int check_hardware(struct error *note)
{
    return check_event(&(struct event){.type = PERF_TYPE_HARDWARE,
                                       .config = {PERF_COUNT_HW_CPU_CYCLES}},
                       note);
}

static int check_pfm(struct error *note)
{
    if (!pfm_available())
        return error_set(note, "install libpfm4 and build with it, or use raw "
                               "events such as r01c2");
    return 0;
}

static int check_buffers(struct error *note)
{
    struct rings rings = {0};
    struct refusal refusal;
    size_t bytes;

    if (rings_open(&rings, 0, &refusal) < 0)
        return error_set(note, "%s", refusal.why);
    bytes = channels_stack_bytes(rings.bytes);
    rings_close(&rings);
    if (rings.cramped && bytes < channels_stack_bytes(SIZE_MAX))
        return error_set(note, "only %zu kB of a stack fit; raise ulimit -l",
                         bytes >> 10);
    error_set(note, "up to %zu kB of a stack", bytes >> 10);
    return 0;
}

static int check_whole_node(struct error *note)
{
    struct perf_event_attr attr = event_attributes(&cpu_clock);
    struct refusal refusal;
    int fd = event_open(&cpu_clock, &attr, -1, sched_getcpu(), -1, &refusal);

    return fd < 0 ? error_set(note, "%s", refusal.why) : close(fd);
}

static const struct check checks[] = {
    {"The installation", check_parts, true},
    {"Shared memory and /proc", check_shared_memory, true},
    {"Storing results", check_output, false},
    {"Stacks of running threads", check_timers, false},
    {"Stacks of sleeping threads", check_sleepers, false},
    {"Time spent waiting for a core", check_scheduler, false},
    {"Timing MPI calls", check_mpi, false},
    {"Jobs without a shared directory", check_pmix, false},
    {"Placement on cores and NUMA domains", check_topology, false},
    {"Perf events, for -e, -p and static programs", check_perf, false},
    {"Perf events inside the kernel", check_kernel_mode, false},
    {"Deep stacks from perf events", check_buffers, false},
    {"Hardware counters", check_hardware, false},
    {"The processor's own event names", check_pfm, false},
    {"The whole node, for -a", check_whole_node, false},
};

int doctor_examine(void)
{
    int status = 0;

    printf(HPCPROF_COMMAND " " HPCPROF_VERSION " on %s\n\n", name_of_host());
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        const struct check *check = &checks[i];
        struct error note = {0};

        if (check->run(&note) < 0) {
            printf("no  %s\n      %s\n", check->title, note.text);
            status = check->essential ? -1 : status;
        } else if (note.text[0]) {
            printf("ok  %s (%s)\n", check->title, note.text);
        } else {
            printf("ok  %s\n", check->title);
        }
    }
    putchar('\n');
    list_plugins();
    return status;
}
