/* frames.c - what a call path or a sample means to a finding. */
#include "merge/analysis/findings/frames.h"

#include <stdlib.h>

int frames_init(struct frames *frames, const struct calltree *tree)
{
    *frames = (struct frames){
        .tree = tree,
        .readings = readings_create(tree),
        .count = tree->paths.count,
    };
    return frames->readings ? 0 : -1;
}

int frames_meet(struct frames *frames, const struct rank *rank)
{
    return crew_read(&frames->crew, rank, frames->readings);
}

void frames_clear(struct frames *frames)
{
    free(frames->readings);
    crew_clear(&frames->crew);
    *frames = (struct frames){0};
}

bool rank_has_window(const struct rank *rank)
{
    return rank->mpi.intercepted && rank->mpi.window_start_ns > 0;
}

bool sample_in_window(const struct rank *rank, const struct sample *sample)
{
    return sample->event == 0 &&
           (sample->phase == PHASE_WINDOW || !rank_has_window(rank));
}

bool sample_is_work(const struct frames *frames, const struct sample *sample)
{
    enum activity activity;

    if (sample->path >= frames->count)
        return false;
    activity = sample_activity(sample, frames->readings);
    if (activity == ACTIVITY_MPI || activity == ACTIVITY_BARRIER)
        return false;
    return sample->state != SAMPLE_OFF_CPU ||
           crew_is_delayed(&frames->crew, sample, frames->readings);
}

bool sample_is_io(const struct frames *frames, const struct sample *sample)
{
    /* A process with children most likely sleeps on a pipe to one. */
    return frames_read(frames, sample->path)->activity == ACTIVITY_FILE_IO &&
           !(frames->crew.has_children && sample->state == SAMPLE_OFF_CPU);
}

bool member_in_team(const struct crew *crew, uint32_t thread)
{
    return thread < crew->members.count &&
           (thread == crew->lead || crew->members.items[thread].runs_openmp);
}
