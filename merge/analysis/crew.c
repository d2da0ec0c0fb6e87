/* crew.c - one rank's threads: the part that each plays, and its samples. */
#include "merge/analysis/crew.h"

#include <math.h>

#include "merge/analysis/code.h"

/* A thread that runs for less of its life than this hardly runs. */
#define QUIET_SHARE 0.05

/* A main thread that awaits others for less of its time has work of its own. */
#define DELEGATING_SHARE 0.8

static struct member *member_of(const struct crew *crew,
                                const struct sample *sample)
{
    size_t last = crew->members.count - 1;

    return &crew->members.items[sample->thread < last ? sample->thread : last];
}

/* As in a join, or on a condition or a semaphore. A stripped libc does not name
 * those, so this is any call that is not known to wait for something else.
 */
static bool awaits_thread(const struct sample *sample,
                          const struct reading *readings)
{
    const struct reading *reading = &readings[sample->path];

    return sample->state == SAMPLE_OFF_CPU && reading->kind == CODE_RUNTIME &&
           sample_activity(sample, readings) == ACTIVITY_WORK &&
           !reading->stalled && !reading->listening && !reading->unsampled;
}

static void add_sample(struct member *member, const struct sample *sample,
                       const struct reading *readings)
{
    const struct reading *reading = &readings[sample->path];
    bool asleep = sample->state == SAMPLE_OFF_CPU;
    double ns = (double)sample->weight;

    *(asleep ? &member->sleep_ns : &member->cpu_ns) += ns;
    member->stalled_ns += asleep && reading->stalled ? ns : 0;
    member->awaiting_ns += awaits_thread(sample, readings) ? ns : 0;
    member->in_program |= reading->in_program;
    member->runs_openmp |= reading->in_openmp;
    member->calls_mpi |= reading->mpi_path != 0;
    switch (sample_activity(sample, readings)) {
    case ACTIVITY_MPI:
        *(asleep ? &member->mpi_sleep_ns : &member->mpi_cpu_ns) += ns;
        member->mpi_edge_ns += reading->mpi_edge ? ns : 0;
        break;
    case ACTIVITY_BARRIER:
        *(asleep ? &member->idle_sleep_ns : &member->idle_cpu_ns) += ns;
        break;
    case ACTIVITY_CHILD:
        member->child_ns += asleep ? ns : 0;
        break;
    case ACTIVITY_DEVICE:
        member->device_ns += ns;
        break;
    default:
        break;
    }
}

static double life_ns(const struct member *member, const struct thread *thread)
{
    return thread->wall_ns > 0 ? (double)thread->wall_ns
                               : member->cpu_ns + member->sleep_ns;
}

static double run_ns(const struct member *member, const struct thread *thread)
{
    return thread->cpu_ns > 0 ? (double)thread->cpu_ns : member->cpu_ns;
}

static bool is_in_openmp(const struct member *member)
{
    return member->idle_cpu_ns + member->idle_sleep_ns > 0;
}

static bool is_quiet(const struct member *member, const struct thread *thread)
{
    return run_ns(member, thread) <= QUIET_SHARE * life_ns(member, thread);
}

static enum role choose_role(const struct crew *crew,
                             const struct member *member,
                             const struct thread *thread)
{
    bool quiet = is_quiet(member, thread);

    if (thread->is_main)
        return quiet && crew->has_children &&
                       member->child_ns > member->sleep_ns / 2
                   ? ROLE_HELPER
                   : ROLE_MAIN;
    if (member->in_program || is_in_openmp(member))
        return ROLE_WORKER;
    if (quiet || (member->cpu_ns > 0 && member->mpi_cpu_ns == member->cpu_ns))
        return ROLE_HELPER;
    return ROLE_WORKER;
}

/* Behind a script, the rank is the process that calls MPI, or does the most. */
static bool leads(const struct member *member, const struct member *rival)
{
    double mpi_ns = member->mpi_cpu_ns + member->mpi_sleep_ns;
    double rival_mpi_ns = rival->mpi_cpu_ns + rival->mpi_sleep_ns;

    if (member->role != rival->role)
        return member->role < rival->role;
    if (mpi_ns != rival_mpi_ns)
        return mpi_ns > rival_mpi_ns;
    return member->cpu_ns + (member->sleep_ns - member->child_ns) / 2 >
           rival->cpu_ns + (rival->sleep_ns - rival->child_ns) / 2;
}

/* What the threads of a rank do between them. */
struct bustle {
    double longest_ns;      /* the longest life */
    double longest_busy_ns; /* the same among those that are not quiet */
    double busy_ns;         /* running, or ready to */
    double delegated_ns;    /* the work that a main thread may be waiting for */
};

static double busy_ns(const struct member *member, const struct thread *thread)
{
    return run_ns(member, thread) + fmax(0, (double)thread->runqueue_ns);
}

/* OpenMP's threads work beside the main one, and not while it waits. */
static double delegated_ns(const struct member *member,
                           const struct thread *thread)
{
    if (member->role == ROLE_HELPER || is_quiet(member, thread) ||
        is_in_openmp(member))
        return 0;
    return busy_ns(member, thread) + member->sleep_ns - member->awaiting_ns;
}

static struct bustle measure_bustle(const struct member *members,
                                    const struct thread *threads, size_t count)
{
    struct bustle bustle = {0};

    for (size_t i = 0; i < count; i++) {
        double own_ns =
            life_ns(&members[i], &threads[i]) / fmax(1, threads[i].count);

        bustle.longest_ns = fmax(bustle.longest_ns, own_ns);
        if (!is_quiet(&members[i], &threads[i]))
            bustle.longest_busy_ns = fmax(bustle.longest_busy_ns, own_ns);
        bustle.busy_ns += busy_ns(&members[i], &threads[i]);
        bustle.delegated_ns += delegated_ns(&members[i], &threads[i]);
    }
    return bustle;
}

static bool process_is_quiet(const struct member *members,
                             const struct thread *threads, size_t count,
                             int32_t pid)
{
    for (size_t i = 0; i < count; i++)
        if (threads[i].pid == pid && !is_quiet(&members[i], &threads[i]))
            return false;
    return true;
}

/* Idle pool threads, and processes such as make or tee that sleep all along,
 * while others do the work. A thread that is stalled has work to do.
 */
static bool is_parked(const struct crew *crew, const struct bustle *bustle,
                      const struct thread *threads, size_t index)
{
    const struct member *member = &crew->members.items[index];
    const struct thread *thread = &threads[index];
    double own_ns = life_ns(member, thread);

    if (!is_quiet(member, thread) || member->calls_mpi ||
        member->device_ns > 0 || is_in_openmp(member))
        return false;
    if (member->awaiting_ns > member->sleep_ns / 2 &&
        (member->delegates || bustle->longest_busy_ns > bustle->longest_ns / 2))
        return true;
    if (bustle->busy_ns < 0.25 * bustle->longest_ns)
        return false;
    if (!thread->is_main && member->stalled_ns < member->sleep_ns / 2)
        return true;
    return crew->has_children && own_ns > 0.7 * bustle->longest_ns &&
           process_is_quiet(crew->members.items, threads,
                            crew->members.count - 1, thread->pid);
}

static bool delegates(const struct member *member, const struct thread *thread,
                      const struct bustle *bustle)
{
    double outside_mpi_ns = member->cpu_ns + member->sleep_ns -
                            member->mpi_cpu_ns - member->mpi_sleep_ns;
    double others_ns = bustle->delegated_ns - delegated_ns(member, thread);

    return thread->is_main &&
           member->awaiting_ns > DELEGATING_SHARE * outside_mpi_ns &&
           others_ns > member->awaiting_ns / 2;
}

static void find_parked(struct crew *crew, const struct thread *threads,
                        size_t count)
{
    struct member *members = crew->members.items;
    const struct bustle bustle = measure_bustle(members, threads, count);

    for (size_t i = 0; i < count; i++) {
        members[i].delegates = delegates(&members[i], &threads[i], &bustle);
        if (is_parked(crew, &bustle, threads, i))
            members[i].role = ROLE_HELPER;
    }
}

int crew_read(struct crew *crew, const struct rank *rank,
              const struct reading *readings)
{
    const struct thread *threads = rank->sampling.threads.items;
    size_t count = rank->sampling.threads.count;
    struct member *members;

    crew->members.count = 0;
    members = ARRAY_GROW(&crew->members, count + 1);
    if (!members)
        return -1;
    crew->unsampled_ns = 0;
    ARRAY_EACH (sample, &rank->sampling.samples) {
        if (sample->event != 0)
            continue;
        add_sample(member_of(crew, sample), sample, readings);
        if (readings[sample->path].unsampled && sample->state == SAMPLE_ON_CPU)
            crew->unsampled_ns += (double)sample->weight;
    }
    crew->has_children = false;
    for (size_t i = 1; i < count; i++)
        crew->has_children |= threads[i].pid != threads[0].pid;
    members[count].role = ROLE_WORKER;
    crew->lead = 0;
    for (size_t i = 0; i < count; i++)
        members[i].role = choose_role(crew, &members[i], &threads[i]);
    find_parked(crew, threads, count);
    for (uint32_t i = 0; i < count; i++)
        if (leads(&members[i], &members[crew->lead]))
            crew->lead = i;
    return 0;
}

void crew_clear(struct crew *crew)
{
    ARRAY_CLEAR(&crew->members);
}

bool crew_counts(const struct crew *crew, const struct sample *sample,
                 const struct reading *readings)
{
    const struct member *member = member_of(crew, sample);

    if (sample->state != SAMPLE_OFF_CPU)
        return true;
    if (crew->has_children && readings[sample->path].activity == ACTIVITY_CHILD)
        return false;
    if (member->delegates && awaits_thread(sample, readings))
        return false;
    return member->role != ROLE_HELPER;
}

bool crew_is_delayed(const struct crew *crew, const struct sample *sample,
                     const struct reading *readings)
{
    const struct member *lead = &crew->members.items[crew->lead];

    return crew_counts(crew, sample, readings) &&
           (sample->thread == crew->lead ||
            (lead->delegates && readings[sample->path].stalled));
}
