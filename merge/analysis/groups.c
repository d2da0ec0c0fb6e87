/* groups.c - ranks that behaved alike. */
#include "merge/analysis/pass.h"

/* Ranks whose useful times differ by less of the window are alike. */
#define ALIKE_SHARE 0.08
#define STOPPED_SHARE 0.8

struct point {
    uint32_t kind; /* ranks of different kinds are never alike */
    uint32_t row;
    double useful_s; /* -1 if unknown */
};

/* A run of the sorted points. */
struct cluster {
    size_t first;
    size_t end;
};

struct groups {
    ARRAY(struct point) points;
    struct cluster clusters[GROUPS_MAX];
    size_t count;
};

static int by_behaviour(const void *left, const void *right)
{
    const struct point *a = left;
    const struct point *b = right;

    if (a->kind != b->kind)
        return ORDER(a->kind, b->kind);
    return a->useful_s != b->useful_s ? ORDER(a->useful_s, b->useful_s)
                                      : ORDER(a->row, b->row);
}

static int by_row(const void *a, const void *b)
{
    return ORDER(((const struct point *)a)->row,
                 ((const struct point *)b)->row);
}

static int by_first_rank(const void *a, const void *b)
{
    return ORDER(((const struct job_group *)a)->ranks.ranges.items[0].first,
                 ((const struct job_group *)b)->ranks.ranges.items[0].first);
}

static double distance(const struct point *low, const struct point *high)
{
    if (low->kind != high->kind || (low->useful_s < 0) != (high->useful_s < 0))
        return INFINITY;
    return high->useful_s - low->useful_s;
}

static double width(const struct groups *groups, const struct cluster *cluster)
{
    return distance(&groups->points.items[cluster->first],
                    &groups->points.items[cluster->end - 1]);
}

/* At a clear gap if there is one, and else in the middle of the range. */
static size_t choose_cut(const struct groups *groups,
                         const struct cluster *cluster)
{
    const struct point *points = groups->points.items;
    double range = width(groups, cluster);
    size_t widest = cluster->first + 1;
    size_t middle = widest;

    for (size_t i = widest; i < cluster->end; i++) {
        if (distance(&points[i - 1], &points[i]) >
            distance(&points[widest - 1], &points[widest]))
            widest = i;
        if (distance(&points[cluster->first], &points[i - 1]) < range / 2)
            middle = i;
    }
    return distance(&points[widest - 1], &points[widest]) >= range / 5 ? widest
                                                                       : middle;
}

static void split(struct groups *groups, double alike_s)
{
    groups->clusters[groups->count++].end = groups->points.count;
    while (groups->count < GROUPS_MAX) {
        struct cluster *widest = groups->clusters;
        size_t cut;

        for (size_t i = 1; i < groups->count; i++)
            if (width(groups, &groups->clusters[i]) > width(groups, widest))
                widest = &groups->clusters[i];
        if (!(width(groups, widest) > alike_s))
            return;
        cut = choose_cut(groups, widest);
        groups->clusters[groups->count++] =
            (struct cluster){.first = cut, .end = widest->end};
        widest->end = cut;
    }
}

static int add_group(struct job *job, struct point *points, size_t count)
{
    struct job_group *group = JOB_PUSH(job_group, &job->groups);

    if (!group)
        return -1;
    qsort(points, count, sizeof(*points), by_row);
    for (size_t i = 0; i < count; i++) {
        const struct job_rank *row = &job->ranks.items[points[i].row];

        if (ranklist_add(&group->ranks, row->rank, row->rank) < 0)
            return -1;
        add_measured(&group->wall_s, row->wall_s / count);
        add_measured(&group->useful_s, row->useful_s / count);
        add_measured(&group->mpi_s, row->mpi_s / count);
        add_measured(&group->wait_s, row->wait_s / count);
        add_measured(&group->transfer_s, row->transfer_s / count);
    }
    return 0;
}

/* By executable, and by whether it stopped well before the others. */
static uint32_t kind_of(const struct pass *pass, size_t index)
{
    const struct job_rank *row = &pass->job->ranks.items[index];
    bool stopped =
        row->useful_s + row->mpi_s < STOPPED_SHARE * pass->job->window_s;

    return 2 * pass->extras.items[index].program + stopped;
}

static int groups_finish(void *self, struct pass *pass)
{
    struct groups *groups = self;
    struct job *job = pass->job;
    struct point *points = ARRAY_GROW(&groups->points, job->ranks.count);

    if (!points)
        return -1;
    if (job->ranks.count == 0)
        return 0;
    for (uint32_t i = 0; i < job->ranks.count; i++)
        points[i] =
            (struct point){.kind = kind_of(pass, i),
                           .row = i,
                           .useful_s = fmax(-1, job->ranks.items[i].useful_s)};
    SORT(&groups->points, by_behaviour);
    split(groups, ALIKE_SHARE * fmax(0, job->window_s));
    for (size_t i = 0; i < groups->count; i++) {
        const struct cluster *cluster = &groups->clusters[i];

        if (add_group(job, points + cluster->first,
                      cluster->end - cluster->first) < 0)
            return -1;
    }
    SORT(&job->groups, by_first_rank);
    return 0;
}

static void groups_clear(void *self)
{
    ARRAY_CLEAR(&((struct groups *)self)->points);
}

const struct part groups_part = {.size = sizeof(struct groups),
                                 .finish = groups_finish,
                                 .clear = groups_clear};
