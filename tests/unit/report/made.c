/* made.c - made-up tables with known figures, and capturing what is printed. */
#include "tests/unit/report/made.h"
#include "tests/unit/unit.h"

#define RANKS_PER_NODE 128
#define MOST_TRACKS 256
#define BINS 128

static void *must(void *pointer)
{
    if (!pointer)
        abort();
    return pointer;
}

#define ADD(type, table) ((struct type *)must(JOB_PUSH(type, table)))
#define PUSH(array) ((__typeof__((array)->items))must(ARRAY_PUSH(array)))

char *made_text(const char *taint, const char *text)
{
    char *joined;

    return asprintf(&joined, "%s%s", taint, text) < 0 ? must(NULL) : joined;
}

static struct spread spread_of(const struct job *job, double last,
                               double others)
{
    uint32_t ranks = job->launch.size;
    double sum = last + others * (ranks - 1);

    return (struct spread){.min = last < others ? last : others,
                           .mean = sum / ranks,
                           .max = last > others ? last : others,
                           .sum = sum,
                           .max_rank = last > others ? ranks - 1 : 0};
}

static void add_rank(struct job *job, uint32_t number, const char *taint)
{
    struct job_rank *rank = ADD(job_rank, &job->ranks);
    bool last = number + 1 == job->launch.size;
    struct job_node *node;

    if (number % RANKS_PER_NODE == 0)
        ADD(job_node, &job->nodes)->node.host = made_text(taint, "host");
    rank->rank = number;
    rank->node = number / RANKS_PER_NODE;
    rank->wall_s = 4;
    rank->useful_s = last ? 4 : 1;
    rank->mpi_s = rank->wait_s = 4 - rank->useful_s;
    rank->last_stack = 1;
    node = &job->nodes.items[rank->node];
    node->useful_s = rank->useful_s;
    node->mpi_s = node->wait_s = rank->wait_s;
    ranklist_add(&node->ranks, number, number);
    *PUSH(&job->links) =
        (struct job_link){.from = number,
                          .to = (number + 1) % job->launch.size,
                          .messages = 10,
                          .sent_bytes = 80000};
}

static void add_call(struct job *job, uint32_t index, const char *name,
                     double last, double others)
{
    struct job_function *function = &job->functions.items[index];
    struct job_call *call = ADD(job_call, &job->calls);

    function->name = made_text(job->launch.id, name);
    function->module = made_text(job->launch.id, "app");
    function->total = call->total = spread_of(job, last, others);
    function->self = index == MADE_MAIN ? spread_of(job, 0, 0) : call->total;
    function->in_mpi = index == MADE_SEND;
    call->function = index;
    call->parent = index != MADE_MAIN;
    call->depth = call->parent + 1;
    call->self = function->self.sum;
    call->self_off_cpu = function->self_off_cpu =
        function->in_mpi ? call->self / 3 : 0;
    if (call->parent)
        *ADD(job_caller, &job->callers) =
            (struct job_caller){.function = index,
                                .caller = MADE_MAIN,
                                .self = call->self,
                                .total = call->self};
}

static void add_samples(struct job *job, const char *taint)
{
    struct job_rank_tree *tree = ADD(job_rank_tree, &job->rank_trees);

    for (int i = 0; i < MADE_FUNCTIONS; i++)
        ADD(job_function, &job->functions);
    ADD(job_call, &job->calls)->total = spread_of(job, 4, 4);
    add_call(job, MADE_MAIN, "main", 4, 4);
    add_call(job, MADE_SOLVE, "solve", 4, 1);
    add_call(job, MADE_SEND, "MPI_Send", 0, 3);
    *ADD(job_line, &job->functions.items[MADE_SOLVE].lines) = (struct job_line){
        .file = made_text(taint, "solve.c"), .line = 7, .self = 1};
    tree->rank = job->launch.size - 1;
    *PUSH(&tree->shares) = (struct call_share){.call = 2, .self = 4};
    job->trust.samples = job->trust.complete_stacks =
        400 * (int64_t)job->launch.size;
}

static void add_mpi(struct job *job, const char *taint)
{
    struct job_site *site = ADD(job_site, &job->sites);
    struct job_wait *wait = ADD(job_wait, &job->waits);
    struct job_stack *stack = ADD(job_stack, &job->stacks);
    uint32_t last = job->launch.size - 1;

    site->call = made_text(taint, "MPI_Send");
    site->site.function = made_text(taint, "main");
    site->site.file = made_text(taint, "main.c");
    site->time_s = spread_of(job, 0, 3);
    site->wait_s = wait->wait_s = site->time_s.sum;
    ranklist_add(&wait->waiters, 0, last - 1);
    ranklist_add(&wait->causes, last, last);
    wait->cause_function = made_text(taint, "solve");
    ranklist_add(&stack->ranks, 0, last);
    PUSH(&stack->stack.frames)->function = MADE_MAIN;
}

static void add_pictures(struct job *job)
{
    uint32_t size = job->launch.size,
             tracks = size < MOST_TRACKS ? size : MOST_TRACKS;

    for (uint32_t last = 0; last < 2; last++) {
        struct job_group *group = ADD(job_group, &job->groups);

        ranklist_add(&group->ranks, last ? size - 1 : 0, size - 2 + last);
        group->useful_s = last ? 4 : 1;
        group->mpi_s = group->wait_s = 4 - group->useful_s;
    }
    job->bin_s = job->wall_s / BINS;
    for (uint32_t i = 0; i < tracks; i++) {
        struct job_track *track = ADD(job_track, &job->tracks);

        ranklist_add(&track->ranks, i * size / tracks,
                     (i + 1) * size / tracks - 1);
        for (int bin = 0; bin < BINS; bin++)
            *ADD(job_bin, &track->bins) =
                (struct job_bin){.cpu_share = 1,
                                 .mpi_share = i + 1 < size ? 0.75 : 0,
                                 .rss_bytes = 1e6 * bin};
    }
}

void made_finding(struct job *job, const char *taint)
{
    struct job_finding *finding = ADD(job_finding, &job->findings);

    finding->kind = made_text("", "imbalance");
    finding->function = made_text(taint, "solve");
    finding->text = made_text(taint, "The last rank does more work.");
    finding->advice = made_text(taint, "Spread it.");
    finding->cost_s = 3;
    ranklist_add(&finding->ranks, job->launch.size - 1, job->launch.size - 1);
    for (int i = 0; i < 8; i++)
        *ADD(evidence, &finding->evidence) = (struct evidence){
            .label = i % 2 ? NULL : made_text(taint, "Cause"),
            .text = made_text(taint, i % 2 ? "solve\t4 s against 1 s"
                                           : "it computes longer")};
}

struct job *made_job(uint32_t ranks, const char *taint)
{
    struct job *job = must(job_create());

    job->launch.size = ranks;
    job->launch.id = made_text(taint, "");
    PUSH(&job->launch.command)->text = made_text(taint, "app");
    job->directory = made_text(taint, "result");
    job->state = made_text("", "finished");
    job->mpi_source = made_text("", "intercepted");
    job->verdict = made_text(taint, "Much of this job was waiting.");
    job->wall_s = job->window_s = 4;
    job->efficiency.parallel = job->efficiency.load_balance =
        spread_of(job, 4, 1).mean / 4;
    job->efficiency.communication = 1;
    for (uint32_t rank = 0; rank < ranks; rank++)
        add_rank(job, rank, taint);
    add_samples(job, taint);
    add_mpi(job, taint);
    add_pictures(job);
    made_finding(job, taint);
    warnings_add(&job->warnings, "made", "%sThis job is made up.", taint);
    return job;
}

char *captured(int (*write)(const struct job *job, FILE *out),
               const struct job *job)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));

    assert_int_equal(write(job, out), 0);
    fclose(out);
    return text;
}
