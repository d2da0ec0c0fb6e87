/* crew.c - one rank's threads: the part that each plays, and its samples. */
#include "merge/analysis/crew.h"

#include <math.h>

/* A thread that runs for less of its life than this hardly runs. */
#define QUIET_SHARE 0.05

static struct member *member_of(const struct crew *crew,
                                const struct sample *sample)
{
    size_t last = crew->members.count - 1;

    return &crew->members.items[sample->thread < last ? sample->thread : last];
}

static void add_sample(struct member *member, const struct sample *sample,
                       const struct reading *readings)
{
    const struct reading *reading = &readings[sample->path];
    bool asleep = sample->state == SAMPLE_OFF_CPU;
    double ns = (double)sample->weight;

    *(asleep ? &member->sleep_ns : &member->cpu_ns) += ns;
    member->in_program |= reading->in_program;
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

static bool is_quiet(const struct member *member, const struct thread *thread)
{
    double cpu_ns =
        thread->cpu_ns > 0 ? (double)thread->cpu_ns : member->cpu_ns;

    return cpu_ns <= QUIET_SHARE * life_ns(member, thread);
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
    if (member->in_program || member->idle_cpu_ns + member->idle_sleep_ns > 0)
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

/* A process that sleeps beside a busy lead for all of its life, such as tee. */
static void find_bystanders(struct crew *crew, const struct thread *threads,
                            size_t count)
{
    struct member *members = crew->members.items;
    const struct thread *lead = &threads[crew->lead];
    double lead_ns = life_ns(&members[crew->lead], lead);

    if (is_quiet(&members[crew->lead], lead))
        return;
    for (size_t i = 0; i < count; i++)
        if (threads[i].pid != lead->pid && is_quiet(&members[i], &threads[i]) &&
            fabs(life_ns(&members[i], &threads[i]) - lead_ns) < 0.1 * lead_ns)
            members[i].role = ROLE_HELPER;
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
    ARRAY_EACH (sample, &rank->sampling.samples)
        if (sample->event == 0)
            add_sample(member_of(crew, sample), sample, readings);
    crew->has_children = false;
    for (size_t i = 1; i < count; i++)
        crew->has_children |= threads[i].pid != threads[0].pid;
    members[count].role = ROLE_WORKER;
    crew->lead = 0;
    for (uint32_t i = 0; i < count; i++) {
        members[i].role = choose_role(crew, &members[i], &threads[i]);
        if (leads(&members[i], &members[crew->lead]))
            crew->lead = i;
    }
    if (crew->has_children)
        find_bystanders(crew, threads, count);
    return 0;
}

void crew_clear(struct crew *crew)
{
    ARRAY_CLEAR(&crew->members);
}

bool crew_counts(const struct crew *crew, const struct sample *sample,
                 const struct reading *readings)
{
    if (sample->state != SAMPLE_OFF_CPU)
        return true;
    if (crew->has_children && readings[sample->path].activity == ACTIVITY_CHILD)
        return false;
    return member_of(crew, sample)->role != ROLE_HELPER;
}
