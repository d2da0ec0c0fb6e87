/* identity.c - which rank of which launch a process is, and the launchers. */
#include "common/shipping/identity.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/ranklist.h"
#include "common/shipping/names.h"

/* Slurm numbers batch, extern and interactive steps from here up. */
#define SLURM_SPECIAL_STEPS 0xfffffff0UL

#define MAX_ANCESTORS 8

struct process {
    char *const *environment;
    pid_t pid;
};

/* Each member names variables, of which the first that is set counts. */
struct launcher_row {
    const char *name;
    const char *sign; /* must be set too, where 'rank' is not telling enough */
    const char *rank;
    const char *size[2];
    const char *local_rank;
    const char *local_size;
    const char *id[2];
    const char *nonces[3]; /* all of these tell equal ids apart */
    /* Returns false if it is not this launcher after all. */
    bool (*refine)(struct identity *identity, const struct process *process);
};

/* 'name' may be NULL. */
static const char *lookup(const struct process *process, const char *name)
{
    size_t length = name ? strlen(name) : 0;

    for (char *const *entry = process->environment; name && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

static bool read_number(const struct process *process, const char *variable,
                        uint32_t *number)
{
    const char *text = lookup(process, variable);
    unsigned long value;
    char *end;

    if (!text || text[0] < '0' || text[0] > '9')
        return false;
    value = strtoul(text, &end, 10);
    if (*end || value > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    return true;
}

static void mix_text(struct identity *identity, const char *text)
{
    if (text)
        identity->key =
            hash_mix(identity->key ^ hash_bytes(text, strlen(text)));
}

static void set_id(struct identity *identity, const char *text)
{
    name_clean(identity->id, sizeof(identity->id), text);
    mix_text(identity, text);
}

static bool refine_openmpi(struct identity *identity,
                           const struct process *process)
{
    const char *space = lookup(process, "PMIX_NAMESPACE");
    const char *last = space ? strrchr(space, '-') : NULL;
    uint32_t programs = 1;

    /* From version 5 on it reads prterun-HOST-PID@JOB. */
    if (last && strchr(last, '@'))
        name_clean(identity->id, sizeof(identity->id), last + 1);
    read_number(process, "OMPI_NUM_APP_CTX", &programs);
    identity->several_programs = programs > 1;
    return true;
}

/* The word after 'option' in a process's command line. */
static const char *read_option(pid_t pid, const char *option, char *line,
                               size_t size)
{
    ssize_t length = file_read_text(line, size, "/proc/%d/cmdline", pid);

    for (char *word = line; word < line + length; word += strlen(word) + 1)
        if (strcmp(word, option) == 0 && word + strlen(word) < line + length)
            return word + strlen(word) + 1;
    return NULL;
}

static pid_t parent_of(pid_t pid)
{
    char text[512];
    const char *line;

    file_read_text(text, sizeof(text), "/proc/%d/status", pid);
    line = strstr(text, "\nPPid:");
    return line ? atoi(line + strlen("\nPPid:")) : 0;
}

/* Hydra exports no id, but tells each of its proxies where mpiexec listens.
 * Asking on PMI_FD is not safe: Hydra then takes the rank for an MPI program,
 * and kills the job if it ends without MPI_Finalize.
 */
static bool refine_hydra(struct identity *identity,
                         const struct process *process)
{
    pid_t pid = process->pid;
    char line[1024];

    identity->has_pmix = false;
    for (int i = 0; i < MAX_ANCESTORS && !identity->id[0] && pid > 1; i++) {
        const char *port;

        pid = parent_of(pid);
        port = read_option(pid, "--control-port", line, sizeof(line));
        if (!port || !strchr(port, ':'))
            continue;
        mix_text(identity, port);
        set_id(identity, strrchr(port, ':') + 1);
        mix_text(identity, read_option(pid, "--pgid", line, sizeof(line)));
    }
    return true;
}

/* The tasks on a node, from a list such as "2(x3),1". */
static uint32_t slurm_tasks_on(const char *list, unsigned long node)
{
    while (list && *list) {
        char *end;
        unsigned long tasks = strtoul(list, &end, 10);
        unsigned long nodes = 1;

        if (strncmp(end, "(x", 2) == 0)
            nodes = strtoul(end + 2, &end, 10);
        if (node < nodes)
            return (uint32_t)tasks;
        node -= nodes;
        list = strchr(end, ',');
        list += list != NULL;
    }
    return 0;
}

static bool refine_slurm(struct identity *identity,
                         const struct process *process)
{
    char id[sizeof(identity->id)];
    uint32_t restarts = 0;
    uint32_t step;
    uint32_t node;

    if (!read_number(process, "SLURM_STEP_ID", &step) ||
        step >= SLURM_SPECIAL_STEPS)
        return false;
    read_number(process, "SLURM_RESTART_COUNT", &restarts);
    snprintf(id, sizeof(id), restarts ? "%s.%u.r%u" : "%s.%u", identity->id,
             step, restarts);
    set_id(identity, id);
    if (read_number(process, "SLURM_NODEID", &node))
        identity->local_size =
            slurm_tasks_on(lookup(process, "SLURM_STEP_TASKS_PER_NODE"), node);
    return true;
}

/* Those that run inside others come first. */
static const struct launcher_row launchers[] = {
    {.name = "torchrun",
     .sign = "TORCHELASTIC_RUN_ID",
     .rank = "RANK",
     .size = {"WORLD_SIZE"},
     .local_rank = "LOCAL_RANK",
     .local_size = "LOCAL_WORLD_SIZE",
     .id = {"TORCHELASTIC_RUN_ID"},
     .nonces = {"MASTER_ADDR", "MASTER_PORT", "TORCHELASTIC_RESTART_COUNT"}},
    {.name = "jsrun",
     .rank = "JSM_NAMESPACE_RANK",
     .size = {"JSM_NAMESPACE_SIZE"},
     .local_rank = "JSM_NAMESPACE_LOCAL_RANK",
     .local_size = "JSM_NAMESPACE_LOCAL_SIZE",
     .id = {"LSB_JOBID"},
     .nonces = {"PMIX_NAMESPACE"}},
    {.name = "openmpi",
     .rank = "OMPI_COMM_WORLD_RANK",
     .size = {"OMPI_COMM_WORLD_SIZE"},
     .local_rank = "OMPI_COMM_WORLD_LOCAL_RANK",
     .local_size = "OMPI_COMM_WORLD_LOCAL_SIZE",
     .id = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"},
     .nonces = {"OMPI_MCA_orte_precondition_transports"},
     .refine = refine_openmpi},
    {.name = "mvapich",
     .rank = "MV2_COMM_WORLD_RANK",
     .size = {"MV2_COMM_WORLD_SIZE"},
     .local_rank = "MV2_COMM_WORLD_LOCAL_RANK",
     .local_size = "MV2_COMM_WORLD_LOCAL_SIZE",
     .id = {"MPIRUN_ID", "MPISPAWN_MPIRUN_ID"},
     .nonces = {"MPIRUN_HOST", "MPISPAWN_MPIRUN_HOST"}},
    {.name = "hydra", /* also Intel MPI's */
     .sign = "MPI_LOCALRANKID",
     .rank = "PMI_RANK",
     .size = {"PMI_SIZE"},
     .local_rank = "MPI_LOCALRANKID",
     .local_size = "MPI_LOCALNRANKS",
     .id = {"I_MPI_HYDRA_UUID"},
     .refine = refine_hydra},
    {.name = "pals",
     .rank = "PALS_RANKID",
     .size = {"PMI_SIZE"},
     .local_rank = "PALS_LOCAL_RANKID",
     .local_size = "PALS_LOCAL_SIZE",
     .id = {"PALS_APID"}},
    {.name = "flux",
     .rank = "FLUX_TASK_RANK",
     .size = {"FLUX_JOB_SIZE"},
     .local_rank = "FLUX_TASK_LOCAL_ID",
     .id = {"FLUX_JOB_ID"},
     .nonces = {"FLUX_JOB_ID_PATH"}},
    {.name = "slurm",
     .sign = "SLURM_JOB_ID",
     .rank = "SLURM_PROCID",
     .size = {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"},
     .local_rank = "SLURM_LOCALID",
     .id = {"SLURM_JOB_ID"},
     .nonces = {"SLURM_CLUSTER_NAME"},
     .refine = refine_slurm},
    {.name = "pmi",
     .rank = "PMI_RANK",
     .size = {"PMI_SIZE"},
     .id = {"PMI_JOBID"}},
};

/* Without an id, the batch job stands in. */
static void improvise_id(struct identity *identity,
                         const struct process *process)
{
    static const char *const jobs[] = {"SLURM_JOB_ID", "PBS_JOBID",
                                       "LSB_JOBID"};

    for (size_t i = 0; i < COUNT_OF(jobs) && !identity->id[0]; i++)
        if (lookup(process, jobs[i]))
            set_id(identity, lookup(process, jobs[i]));
    if (!identity->id[0])
        set_id(identity, identity->launcher);
    mix_text(identity, lookup(process, "SLURM_STEP_ID"));
}

static bool try_launcher(struct identity *identity,
                         const struct process *process,
                         const struct launcher_row *row)
{
    *identity = (struct identity){
        .has_pmix = lookup(process, "PMIX_NAMESPACE") != NULL};
    if ((row->sign && !lookup(process, row->sign)) ||
        !read_number(process, row->rank, &identity->rank))
        return false;
    if (!read_number(process, row->size[0], &identity->size))
        read_number(process, row->size[1], &identity->size);
    if (identity->rank > RANK_MAX || identity->size > RANK_MAX + 1 ||
        (identity->size && identity->rank >= identity->size))
        return false;
    if (!read_number(process, row->local_rank, &identity->local_rank))
        identity->local_rank = identity->rank;
    read_number(process, row->local_size, &identity->local_size);
    snprintf(identity->launcher, sizeof(identity->launcher), "%s", row->name);
    for (size_t i = 0; i < COUNT_OF(row->id); i++) {
        if (!identity->id[0] && lookup(process, row->id[i]))
            set_id(identity, lookup(process, row->id[i]));
    }
    for (size_t i = 0; i < COUNT_OF(row->nonces); i++)
        mix_text(identity, lookup(process, row->nonces[i]));
    if (row->refine && !row->refine(identity, process))
        return false;
    if (!identity->id[0])
        improvise_id(identity, process);
    if (identity->size == 1)
        identity->local_size = 1;
    return true;
}

void identity_alone(struct identity *identity)
{
    const struct process *process = &(struct process){.environment = environ};
    uint32_t job;

    *identity = (struct identity){
        .launcher = "none",
        .key = hash_mix((uint64_t)clock_read_ns(CLOCK_REALTIME)) ^ getpid(),
        .size = 1,
        .local_size = 1};
    if (read_number(process, "SLURM_JOB_ID", &job))
        snprintf(identity->id, sizeof(identity->id), "%u.p%d", job, getpid());
    else
        snprintf(identity->id, sizeof(identity->id), "%d", getpid());
}

bool identity_of(struct identity *identity, char *const *environment, pid_t pid)
{
    struct process process = {.environment = environment, .pid = pid};

    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (try_launcher(identity, &process, &launchers[i]))
            return true;
    return false;
}

/* The shell of 'srun -n 4 --pty bash' is task 0, but what is typed into it runs
 * alone. The tasks of a step started from there have no terminal.
 */
static bool is_typed_in_step(const struct identity *identity)
{
    const char *task = getenv("SLURM_TASK_PID");
    int terminal;

    if (strcmp(identity->launcher, "slurm") != 0 || !getenv("SLURM_PTY_PORT") ||
        !task || atoi(task) == getpid())
        return false;
    terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return terminal >= 0 && close(terminal) == 0;
}

void identity_find(struct identity *identity)
{
    if (!identity_of(identity, environ, getpid()) || is_typed_in_step(identity))
        identity_alone(identity);
}

bool is_launcher(const char *program)
{
    static const char *const names[] = {
        "srun",    "sbatch", "salloc", "mpirun", "mpiexec",  "orterun",
        "prterun", "prun",   "oshrun", "aprun",  "jsrun",    "lrun",
        "ibrun",   "flux",   "qsub",   "bsub",   "torchrun", "mpirun_rsh"};
    const char *name = name_of_path(program);
    size_t length = strcspn(name, "."); /* mpirun.openmpi, mpiexec.hydra */

    if (name[length] && strncmp(name, "mpi", 3) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i]) == length && strncmp(name, names[i], length) == 0)
            return true;
    return false;
}
