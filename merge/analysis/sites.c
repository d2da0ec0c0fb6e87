/* sites.c - the tables of MPI call sites, and of the waits at them. */
#include "merge/analysis/blame.h"
#include "merge/analysis/pass.h"

#define KIND_COUNT (WAIT_FINALIZE + 1)
#define CONTEXTS_MAX 32
#define FINALIZE "MPI_Finalize"

/* A stack that was sampled inside a site's call. */
struct context {
    uint32_t call; /* of the outline */
    double weight;
};

struct site {
    struct job_site row;
    uint32_t number; /* in the order of first sight */
    struct tally time_s;
    ARRAY(struct context) contexts;
    struct blame blames[KIND_COUNT];
};

/* A site of the rank being added. */
struct alias {
    uint32_t id;
    uint32_t site;
};

struct sites {
    struct keys keys; /* numbered as 'list' */
    ARRAY(struct site) list;
    ARRAY(struct alias) aliases;
};

static struct site *intern(struct sites *sites, struct pass *pass,
                           uint32_t path, const char *call)
{
    const struct frame *frame = path_frame(pass->outline.source, path);
    uint32_t key[] = {pass->outline.functions[frame->function], frame->file,
                      frame->line};
    uint32_t number = keys_number(&sites->keys, key, sizeof(key), call);
    struct site *site;

    if (number < sites->list.count)
        return &sites->list.items[number];
    site = number == NO_KEY ? NULL : ARRAY_PUSH(&sites->list);
    if (!site)
        return NULL;
    schema_init(&job_site_schema, &site->row);
    site->number = number;
    if (text_set(&site->row.call, call) < 0 ||
        outline_name(&pass->outline, pass->outline.calls[path]) < 0 ||
        outline_place(&pass->outline, path, &site->row.site) < 0)
        return NULL;
    return site;
}

static int by_id(const void *a, const void *b)
{
    return ORDER(((const struct alias *)a)->id, ((const struct alias *)b)->id);
}

static struct site *find(const struct sites *sites, uint32_t id)
{
    const struct alias key = {.id = id};
    const struct alias *alias =
        sites->aliases.count ? bsearch(&key, sites->aliases.items,
                                       sites->aliases.count, sizeof(key), by_id)
                             : NULL;

    return alias ? &sites->list.items[alias->site] : NULL;
}

static int add_site(struct sites *sites, struct pass *pass, uint32_t rank,
                    const struct mpi_site *from)
{
    struct site *site =
        intern(sites, pass, from->path, from->call ? from->call : "MPI");
    struct alias *alias = ARRAY_PUSH(&sites->aliases);

    if (!site || !alias)
        return -1;
    *alias = (struct alias){.id = from->id, .site = site->number};
    site->row.calls += from->calls;
    site->row.sent_bytes += from->sent_bytes;
    tally_add(&site->time_s, rank, pass->program,
              fmax(0, seconds(from->time_ns)));
    add_measured(&site->row.wait_s, seconds(from->wait_ns));
    add_measured(
        &site->row.unclassified_s,
        seconds(from->wait_ns < 0 ? from->time_ns : from->unclassified_ns));
    return 0;
}

static int add_context(struct site *site, struct outline *outline,
                       uint32_t call, double weight)
{
    struct context *context;

    ARRAY_EACH (known, &site->contexts)
        if (known->call == call) {
            known->weight += weight;
            return 0;
        }
    if (site->contexts.count == CONTEXTS_MAX)
        return 0;
    context = ARRAY_PUSH(&site->contexts);
    if (!context)
        return -1;
    *context = (struct context){.call = call, .weight = weight};
    return outline_name(outline, call);
}

static int add_contexts(struct sites *sites, struct pass *pass,
                        const struct rank *rank)
{
    ARRAY_EACH (sample, &rank->sampling.samples) {
        const struct reading *reading = &pass->readings[sample->path];
        struct site *site;

        if (!(sample->tag & TAG_INSIDE) || sample->event || !reading->mpi_path)
            continue;
        site = find(sites, sample->tag & TAG_SITE_MASK);
        if (site && add_context(site, &pass->outline,
                                pass->outline.calls[reading->mpi_path],
                                (double)sample->weight) < 0)
            return -1;
    }
    return 0;
}

static int add_waits(struct sites *sites, const struct rank *rank)
{
    double error_s = seconds(rank->mpi.wait_error_ns);

    ARRAY_EACH (wait, &rank->mpi.waits) {
        struct site *site = find(sites, wait->site);
        double wait_s = seconds(wait->wait_ns);
        /* The rank's variance is shared out by time. */
        double share = fmin(1, wait_s / seconds(rank->mpi.wait_ns));

        if (site && wait->kind < KIND_COUNT && wait_s > 0 &&
            blame_add(&site->blames[wait->kind], rank->rank, wait->cause,
                      wait_s, error_s * error_s * share) < 0)
            return -1;
    }
    return 0;
}

static int sites_add(void *self, struct pass *pass, const struct rank *rank)
{
    struct sites *sites = self;

    sites->aliases.count = 0;
    ARRAY_EACH (site, &rank->mpi.sites)
        if (add_site(sites, pass, rank->rank, site) < 0)
            return -1;
    SORT(&sites->aliases, by_id);
    if (add_contexts(sites, pass, rank) < 0)
        return -1;
    return add_waits(sites, rank);
}

/* Of this call, only the wait for the last rank lies in the window. */
static struct site *finalize_site(struct sites *sites, struct pass *pass)
{
    struct site *site = NULL;

    ARRAY_EACH (known, &sites->list)
        if (!site && strcmp(known->row.call, FINALIZE) == 0)
            site = known;
    site = site ? site : intern(sites, pass, 0, FINALIZE);
    if (site) {
        site->time_s = (struct tally){0};
        site->row.wait_s = 0;
        site->row.unclassified_s = 0;
    }
    return site;
}

static int add_finalize(struct sites *sites, struct pass *pass)
{
    const struct books *books = pass->input.books;
    struct site *site = NULL;

    for (size_t i = 0; i < pass->job->ranks.count; i++) {
        const struct span *span = &pass->extras.items[i].span;
        uint32_t rank = pass->job->ranks.items[i].rank;
        double wait_s = fmax(0, books_find(books, rank)->finalize_s);

        if (span->timing != TIMING_INTERCEPTED || span->cut)
            continue;
        site = site ? site : finalize_site(sites, pass);
        if (!site)
            return -1;
        tally_add(&site->time_s, rank, 0, wait_s);

        site->row.wait_s += wait_s;
        if (wait_s > 0 && blame_add(&site->blames[WAIT_FINALIZE], rank,
                                    (int32_t)books->last_rank, wait_s, 0) < 0)
            return -1;
    }
    return 0;
}

static int by_time(const void *left, const void *right)
{
    const struct job_site *a = &((const struct site *)left)->row;
    const struct job_site *b = &((const struct site *)right)->row;
    int order = costlier(a->time_s.sum, b->time_s.sum);

    return order ? order
                 : ORDER(((const struct site *)left)->number,
                         ((const struct site *)right)->number);
}

static int by_wait(const void *left, const void *right)
{
    const struct job_wait *a = left;
    const struct job_wait *b = right;
    int order = costlier(a->wait_s, b->wait_s);

    if (!order)
        order = ORDER(a->site, b->site);
    return order ? order : ORDER(a->kind, b->kind);
}

static int list_site(struct site *site, const struct pass *pass)
{
    struct job *job = pass->job;
    struct job_site *row = ARRAY_PUSH(&job->sites);
    const struct context *commonest = site->contexts.items;

    if (!row)
        return -1;
    *row = site->row;
    schema_init(&job_site_schema, &site->row);
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        struct job_wait *wait;

        if (site->blames[kind].wait_s == 0)
            continue;
        wait = JOB_PUSH(job_wait, &job->waits);
        if (!wait || blame_settle(&site->blames[kind], wait) < 0)
            return -1;
        wait->site = (uint32_t)job->sites.count - 1;
        wait->kind = kind;
    }
    ARRAY_EACH (context, &site->contexts)
        if (context->weight > commonest->weight)
            commonest = context;
    return commonest
               ? outline_stack(&pass->outline, commonest->call, &row->context)
               : 0;
}

static int sites_finish(void *self, struct pass *pass)
{
    struct sites *sites = self;

    if (add_finalize(sites, pass) < 0)
        return -1;
    ARRAY_EACH (site, &sites->list)
        site->row.time_s = tally_spread(
            &site->time_s, population(pass->ranks, &site->time_s), 1);
    SORT(&sites->list, by_time);
    ARRAY_EACH (site, &sites->list)
        if (list_site(site, pass) < 0)
            return -1;
    SORT(&pass->job->waits, by_wait);
    return 0;
}

static void sites_clear(void *self)
{
    struct sites *sites = self;

    ARRAY_EACH (site, &sites->list) {
        schema_clear(&job_site_schema, &site->row);
        ARRAY_CLEAR(&site->contexts);
        for (size_t kind = 0; kind < KIND_COUNT; kind++)
            blame_clear(&site->blames[kind]);
    }
    ARRAY_CLEAR(&sites->list);
    ARRAY_CLEAR(&sites->aliases);
    keys_clear(&sites->keys);
}

const struct part sites_part = {.size = sizeof(struct sites),
                                .add = sites_add,
                                .finish = sites_finish,
                                .clear = sites_clear};
