/* sketch.c - made-up ranks, for tests of what the merger makes of them. */
#include "tests/unit/merge/sketch.h"

#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

#include "merge/assess.h"

#define START_UNIX_S 1.7e9

int64_t sketch_ns(double seconds)
{
    return llround(seconds * 1e9);
}

static char *copy(const char *text)
{
    char *copied = strdup(text);

    require(copied);
    return copied;
}

static void *push(const struct schema *schema, void *array)
{
    void *item = schema_push(schema, array);

    require(item);
    return item;
}

struct profile *sketch_create(uint32_t size)
{
    struct profile *profile = malloc(sizeof(*profile));
    struct argument *argument;

    require(profile && profile_init(profile) == 0);
    profile->launch.id = copy("1.0");
    profile->launch.launcher = copy("slurm");
    profile->launch.size = size;
    argument = push(&argument_schema, &profile->launch.command);
    argument->text = copy("./app");
    return profile;
}

void sketch_destroy(struct profile *profile)
{
    profile_clear(profile);
    free(profile);
}

static uint32_t parse_frame(struct calltree *tree, char *text)
{
    char *name = strchr(text, '!');
    char *file = strchr(text, '@');
    char *line = file ? strchr(file, ':') : NULL;
    struct frame frame = {0};

    if (name)
        *name++ = '\0';
    if (line) {
        *file++ = '\0';
        *line++ = '\0';
        frame.file = calltree_file(tree, file);
        frame.line = (uint32_t)strtoul(line, NULL, 10);
    }
    frame.function = calltree_function(
        tree, calltree_module(tree, name ? text : "app", NULL),
        name ? name : text);
    return calltree_frame(tree, frame);
}

uint32_t sketch_path(struct profile *profile, const char *stack)
{
    char *text = copy(stack);
    uint32_t path = 0;
    char *rest;

    for (char *frame = strtok_r(text, ";", &rest); frame;
         frame = strtok_r(NULL, ";", &rest))
        path = calltree_path(&profile->tree, path,
                             parse_frame(&profile->tree, frame));
    free(text);
    return path;
}

static void add_node(struct profile *profile, const char *host)
{
    struct node *node;

    ARRAY_EACH (known, &profile->nodes)
        if (strcmp(known->host, host) == 0)
            return;
    node = push(&node_schema, &profile->nodes);
    node->host = copy(host);
}

struct rank *sketch_rank(struct profile *profile, uint32_t number,
                         const char *host, double wall_s)
{
    struct rank *rank = push(&rank_schema, &profile->ranks);

    add_node(profile, host);
    rank->rank = number;
    rank->sequence = 1;
    rank->host = copy(host);
    rank->program = copy("app");
    rank->pid = 1000;
    rank->start_ns = sketch_ns(SKETCH_START_S);
    rank->start_unix_ns = sketch_ns(START_UNIX_S);
    rank->observed_ns = sketch_ns(SKETCH_START_S + wall_s);
    rank->usage.cpu_ns = sketch_ns(wall_s);
    rank->usage.runqueue_ns = 0;
    rank->usage.peak_rss_bytes = 100 << 20;
    rank->sampling.method = copy("timer");
    rank->sampling.period_ns = sketch_ns(0.01);
    rank->end.state = ENDING_EXITED;
    sketch_thread(rank, "app", wall_s);
    return rank;
}

void sketch_cut(struct rank *rank)
{
    rank->end.state = ENDING_UNSEEN;
    rank->next_snapshot_ns = rank->observed_ns + sketch_ns(1);
    rank->mpi.window_end_ns = UNMEASURED;
}

uint32_t sketch_thread(struct rank *rank, const char *name, double cpu_s)
{
    uint32_t index = (uint32_t)rank->sampling.threads.count;
    struct thread *thread = push(&thread_schema, &rank->sampling.threads);

    thread->name = copy(name);
    thread->pid = rank->pid;
    thread->tid = rank->pid + (int32_t)index;
    thread->count = 1;
    thread->is_main = index == 0;
    thread->wall_ns = rank->observed_ns - rank->start_ns;
    thread->cpu_ns = sketch_ns(cpu_s);
    thread->sleep_ns = thread->wall_ns - thread->cpu_ns;
    thread->runqueue_ns = 0;
    return index;
}

struct sample *sketch_sample(struct profile *profile, struct rank *rank,
                             const char *stack, double seconds)
{
    struct sample *sample = push(&sample_schema, &rank->sampling.samples);

    sample->path = sketch_path(profile, stack);
    sample->phase = rank->mpi.intercepted ? PHASE_WINDOW : PHASE_BEFORE;
    sample->count = (uint64_t)llround(100 * seconds);
    sample->weight = (uint64_t)sketch_ns(seconds);
    rank->sampling.last_path = sample->path;
    rank->sampling.last_seen_ns = rank->observed_ns;
    return sample;
}

void sketch_window(struct rank *rank, double end_s)
{
    rank->mpi.intercepted = true;
    rank->mpi.loaded = true;
    rank->mpi.clock_aligned = true;
    rank->mpi.window_start_ns = rank->start_ns;
    rank->mpi.window_end_ns = rank->start_ns + sketch_ns(end_s);
    rank->mpi.mpi_ns = 0;
}

struct mpi_site *sketch_mpi(struct profile *profile, struct rank *rank,
                            const char *stack, const char *call, double seconds)
{
    struct mpi_site *site = push(&mpi_site_schema, &rank->mpi.sites);
    const char *caller = strrchr(stack, ';');
    char inside[1024];

    site->id = (uint32_t)rank->mpi.sites.count;
    site->call = copy(call);
    site->path = sketch_path(profile, caller ? caller + 1 : stack);
    site->calls = 100;
    site->time_ns = sketch_ns(seconds);
    rank->mpi.mpi_ns += site->time_ns;
    snprintf(inside, sizeof(inside),
             "%s;libhpcprof-mpi.so!%s;libhpcprof-mpi-openmpi.so!wrap;"
             "libmpi.so.40!P%s;libopen-pal.so.40!opal_progress",
             stack, call, call);
    sketch_sample(profile, rank, inside, seconds)->tag = site->id | TAG_INSIDE;
    return site;
}

void sketch_wait(struct rank *rank, struct mpi_site *site, enum wait_kind kind,
                 int32_t cause, double seconds)
{
    struct mpi_wait *wait = push(&mpi_wait_schema, &rank->mpi.waits);

    *wait = (struct mpi_wait){.site = site->id,
                              .kind = kind,
                              .peer = cause,
                              .cause = cause,
                              .wait_ns = sketch_ns(seconds)};
    site->wait_ns = wait->wait_ns + (site->wait_ns > 0 ? site->wait_ns : 0);
    site->unclassified_ns = 0;
    rank->mpi.wait_ns =
        wait->wait_ns + (rank->mpi.wait_ns > 0 ? rank->mpi.wait_ns : 0);
    rank->mpi.wait_error_ns = 0;
    rank->mpi.unclassified_ns = 0;
}

struct counter *sketch_counter(struct rank *rank, const char *name,
                               double value)
{
    struct counter *counter = counter_add(&rank->counters, name, "count");

    require(counter);
    counter->status = COUNTER_COUNTED;
    counter->value = value;
    counter->coverage = 1;
    return counter;
}

struct job *sketch_job(const struct profile *profile,
                       const struct job_query *query)
{
    const struct job_query everything = {0};
    struct pile *pile = pile_create();
    struct bytes bytes = {0};
    struct job *job = NULL;
    struct error err;
    FILE *in;

    require(pile && profile_encode(profile, BLOCK_PROFILE, &bytes, &err) == 0);
    in = fmemopen(bytes.data.items, bytes.data.count, "r");
    require(in);
    if (pile_add_stream(pile, in, &err) == 0 &&
        pile_survey(pile, NULL, &err) == 0)
        job = assess(pile, query ? query : &everything, false, NULL, &err);
    fclose(in);
    ARRAY_CLEAR(&bytes.data);
    pile_destroy(pile);
    if (!job)
        print_error("%s\n", err.text);
    require(job);
    return job;
}

char *sketch_directory(void)
{
    char *directory = copy("/tmp/sketch.XXXXXX");

    require(mkdtemp(directory));
    return directory;
}

static int remove_entry(const char *path, const struct stat *status, int type,
                        struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

void sketch_remove(char *directory)
{
    assert_int_equal(nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
    free(directory);
}

void sketch_journal(const struct profile *profile, const char *directory,
                    const char *name)
{
    struct bytes bytes = {0};
    char path[PATH_MAX];
    FILE *out;

    snprintf(path, sizeof(path), "%s/%s" JOURNAL_SUFFIX, directory, name);
    out = fopen(path, "a");
    require(out && profile_encode(profile, BLOCK_PROFILE, &bytes, NULL) == 0);
    fwrite(bytes.data.items, 1, bytes.data.count, out);
    assert_int_equal(fclose(out), 0);
    ARRAY_CLEAR(&bytes.data);
}

const struct job_function *sketch_function(const struct job *job,
                                           const char *name)
{
    ARRAY_EACH (function, &job->functions)
        if (strcmp(function->name, name) == 0)
            return function;
    fail_msg("no function is named %s", name);
    abort();
}
