/* stacks.c - where each rank is now or ended, with like ranks together. */
#include "merge/analysis/code.h"
#include "merge/analysis/pass.h"

struct sighting {
    uint32_t call;  /* of the outline; 0 if the rank was never seen */
    uint32_t place; /* a path of the source */
    bool exact;     /* the line tells ranks apart */
    const char *in_mpi;
    double age_s;
};

struct cluster {
    struct job_stack row;
    uint32_t number; /* in the order of first sight */
    uint32_t call;
    uint32_t place;
    bool lines_differ;
    size_t ranks;
};

struct stacks {
    struct keys keys; /* numbered as 'clusters' */
    ARRAY(struct cluster) clusters;
};

/* The innermost frame with a line, in the user's code if it has any. */
static uint32_t choose_place(const struct pass *pass, uint32_t path)
{
    const struct calltree *tree = pass->outline.source;
    uint32_t user_path = pass->readings[path].user_path;

    for (uint32_t at = user_path; at; at = tree->paths.items[at].parent)
        if (path_frame(tree, at)->line && pass->readings[at].kind == CODE_USER)
            return at;
    return user_path ? user_path : path;
}

static const struct mpi_site *open_site(const struct rank *rank)
{
    ARRAY_EACH (site, &rank->mpi.sites)
        if (site->id == rank->mpi.open_site && site->id && site->call)
            return site;
    return NULL;
}

/* Whether the path is inside the site's call, made from the site's function. */
static bool is_inside(const struct pass *pass, uint32_t path,
                      const struct mpi_site *site)
{
    const struct outline *outline = &pass->outline;
    uint32_t call = outline->calls[pass->readings[path].mpi_path];
    uint32_t caller = outline_function(outline, outline_parent(outline, call));

    return call &&
           text_order(path_function(&outline->tree, call)->name, site->call) ==
               0 &&
           caller == outline_function(outline, outline->calls[site->path]);
}

/* The wrappers know the call for certain, but only samples know its stack. */
static uint32_t call_at_site(struct pass *pass, const struct rank *rank,
                             const struct mpi_site *site)
{
    struct outline *outline = &pass->outline;
    uint32_t path = rank->sampling.last_path;
    uint32_t function = outline_function(outline, outline->calls[site->path]);

    if (is_inside(pass, path, site))
        return outline->calls[pass->readings[path].mpi_path];
    for (uint32_t at = outline->calls[path]; at;
         at = outline_parent(outline, at))
        if (outline_function(outline, at) == function)
            return outline_mpi_call(outline, at, site->call);
    return outline_mpi_call(outline, outline->calls[site->path], site->call);
}

static struct sighting sight(struct pass *pass, const struct rank *rank)
{
    const struct mpi_site *site = open_site(rank);
    const struct outline *outline = &pass->outline;
    uint32_t path = rank->sampling.last_path;
    uint32_t mpi_path = pass->readings[path].mpi_path;
    struct sighting seen = {.in_mpi = site ? site->call : NULL, .exact = true};

    if (rank->end.crash_signal && rank->end.crash_path) {
        seen.call = outline->calls[rank->end.crash_path];
        seen.place = choose_place(pass, rank->end.crash_path);
    } else if (site) {
        seen.call = call_at_site(pass, rank, site);
        seen.place = site->path;
    } else {
        /* MPI's inner functions differ from one instant to the next. */
        seen.call = outline->calls[mpi_path ? mpi_path : path];
        seen.place = choose_place(pass, path);
        seen.exact = false;
        seen.age_s = fmax(0, seconds(rank->observed_ns) -
                                 seconds(rank->sampling.last_seen_ns));
        if (mpi_path && rank->end.state != ENDING_EXITED &&
            (pass->span.timing != TIMING_INTERCEPTED || !pass->span.cut))
            seen.in_mpi = path_function(&outline->tree, seen.call)->name;
    }
    return seen;
}

static struct cluster *intern(struct stacks *stacks, struct pass *pass,
                              const struct sighting *seen, uint32_t frame)
{
    uint32_t key[] = {seen->call, seen->exact ? frame : 0};
    uint32_t number =
        keys_number(&stacks->keys, key, sizeof(key), seen->in_mpi);
    struct cluster *cluster;

    if (number < stacks->clusters.count)
        return &stacks->clusters.items[number];
    cluster = number == NO_KEY ? NULL : ARRAY_PUSH(&stacks->clusters);
    if (!cluster)
        return NULL;
    *cluster = (struct cluster){
        .number = number, .call = seen->call, .place = seen->place};
    if (text_set(&cluster->row.in_mpi, seen->in_mpi) < 0 ||
        outline_name(&pass->outline, seen->call) < 0)
        return NULL;
    return cluster;
}

static int stacks_add(void *self, struct pass *pass, const struct rank *rank)
{
    const struct path *paths = pass->outline.source->paths.items;
    struct sighting seen = sight(pass, rank);
    struct job_rank *row = pass_row(pass);
    struct cluster *cluster;

    if (text_set(&row->in_mpi, seen.in_mpi) < 0)
        return -1;
    if (!seen.call)
        return 0;
    cluster = intern(self, pass, &seen, paths[seen.place].frame);
    if (!cluster)
        return -1;
    /* A running job's snapshot has aged since it was taken. */
    if (pass->input.running && rank->end.state == ENDING_UNSEEN)
        seen.age_s += fmax(0, seconds(pass->input.now_unix_ns) -
                                  seconds(rank->start_unix_ns) - row->wall_s);
    cluster->row.age_s = fmax(cluster->row.age_s, seen.age_s);
    cluster->lines_differ |=
        paths[seen.place].frame != paths[cluster->place].frame;
    cluster->ranks++;
    row->last_stack = cluster->number + 1;
    return ranklist_add(&cluster->row.ranks, rank->rank, rank->rank);
}

static int by_size(const void *left, const void *right)
{
    const struct cluster *a = left;
    const struct cluster *b = right;

    return a->ranks != b->ranks ? ORDER(b->ranks, a->ranks)
                                : ORDER(a->number, b->number);
}

static int list_cluster(struct cluster *cluster, const struct pass *pass)
{
    struct job_stack *row = ARRAY_PUSH(&pass->job->stacks);

    if (!row)
        return -1;
    *row = cluster->row;
    schema_init(&job_stack_schema, &cluster->row);
    if (outline_stack(&pass->outline, cluster->call, &row->stack) < 0 ||
        outline_place(&pass->outline, cluster->place, &row->place) < 0)
        return -1;
    if (cluster->lines_differ)
        row->place.line = 0;
    return 0;
}

static int stacks_finish(void *self, struct pass *pass)
{
    struct stacks *stacks = self;
    uint32_t *renumbered = calloc(stacks->clusters.count + 1, sizeof(uint32_t));
    int status = renumbered ? 0 : -1;

    SORT(&stacks->clusters, by_size);
    for (uint32_t i = 0; status == 0 && i < stacks->clusters.count; i++) {
        renumbered[stacks->clusters.items[i].number + 1] = i + 1;
        status = list_cluster(&stacks->clusters.items[i], pass);
    }
    if (status == 0)
        ARRAY_EACH (row, &pass->job->ranks)
            row->last_stack = renumbered[row->last_stack];
    free(renumbered);
    return status;
}

static void stacks_clear(void *self)
{
    struct stacks *stacks = self;

    ARRAY_EACH (cluster, &stacks->clusters)
        schema_clear(&job_stack_schema, &cluster->row);
    ARRAY_CLEAR(&stacks->clusters);
    keys_clear(&stacks->keys);
}

const struct part stacks_part = {.size = sizeof(struct stacks),
                                 .add = stacks_add,
                                 .finish = stacks_finish,
                                 .clear = stacks_clear};
