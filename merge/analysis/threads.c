/* threads.c - the table of threads: useful, idle and in MPI. */
#include "merge/analysis/pass.h"

static const char *const role_names[] = {
    [ROLE_MAIN] = "main", [ROLE_WORKER] = "worker", [ROLE_HELPER] = "helper"};

/* The kernel knows the totals exactly, and samples know their parts. */
static double part_s(double part_ns, double sampled_ns, int64_t total_ns)
{
    if (sampled_ns <= 0)
        return 0;
    return total_ns >= 0 ? seconds(total_ns) * part_ns / sampled_ns
                         : part_ns / 1e9;
}

static void split_time(struct job_thread *row, const struct thread *thread,
                       const struct member *member)
{
    double idle_s = part_s(member->idle_cpu_ns, member->cpu_ns, thread->cpu_ns);
    double mpi_s = part_s(member->mpi_cpu_ns, member->cpu_ns, thread->cpu_ns);

    if (isnan(row->cpu_s))
        row->cpu_s = member->cpu_ns / 1e9;
    if (isnan(row->off_cpu_s) && member->sleep_ns > 0)
        row->off_cpu_s = member->sleep_ns / 1e9;
    row->useful_s = fmax(0, row->cpu_s - idle_s - mpi_s);
    row->idle_s = idle_s + part_s(member->idle_sleep_ns, member->sleep_ns,
                                  thread->sleep_ns);
    row->mpi_s = mpi_s;
    if (member->role != ROLE_HELPER)
        row->mpi_s +=
            part_s(member->mpi_sleep_ns, member->sleep_ns, thread->sleep_ns);
}

static int threads_add(void *self, struct pass *pass, const struct rank *rank)
{
    (void)self;
    for (size_t i = 0; i < rank->sampling.threads.count; i++) {
        const struct thread *thread = &rank->sampling.threads.items[i];
        const struct member *member = &pass->crew.members.items[i];
        struct job_thread *row = JOB_PUSH(job_thread, &pass->job->threads);

        if (!row ||
            text_set(&row->name, thread->name ? thread->name : "") < 0 ||
            text_set(&row->role, role_names[member->role]) < 0)
            return -1;
        row->rank = rank->rank;
        row->tid = thread->tid;
        row->wall_s = seconds(thread->wall_ns);
        row->cpu_s = seconds(thread->cpu_ns);
        row->off_cpu_s = seconds(thread->sleep_ns);
        row->runqueue_s = seconds(thread->runqueue_ns);
        if (member->cpu_ns + member->sleep_ns > 0)
            split_time(row, thread, member);
    }
    return 0;
}

const struct part threads_part = {.add = threads_add};
