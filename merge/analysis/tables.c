/* tables.c - a job's tables, from one pass over its ranks. */
#include "merge/analysis/tables.h"

#include <stdio.h>

#include "merge/analysis/pass.h"

/* Each may use the rows and tables of those before it. */
static const struct part *const parts[] = {
    &ranks_part,    &efficiency_part, &groups_part, &nodes_part,
    &costs_part,    &sites_part,      &links_part,  &threads_part,
    &counters_part, &timeline_part,   &stacks_part, &trust_part,
    &notices_part,
};

struct tables {
    struct pass pass;
    void *selves[COUNT_OF(parts)];
    struct keys programs;
    uint32_t *function_map;
    bool event_found;
};

struct tables *tables_create(const struct tables_input *input, struct job *job)
{
    struct tables *tables = calloc(1, sizeof(*tables));
    const struct calltree *tree = &input->common->tree;
    struct pass *pass;

    if (!tables)
        return NULL;
    pass = &tables->pass;
    pass->input = *input;
    pass->job = job;
    pass->scale = input->event ? 1 : 1e-9;
    pass->readings = readings_create(tree);
    if (!pass->readings ||
        outline_init(&pass->outline, tree, pass->readings) < 0)
        goto fail;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        tables->selves[i] = calloc(1, parts[i]->size + 1);
        if (!tables->selves[i])
            goto fail;
    }
    return tables;
fail:
    tables_destroy(tables);
    return NULL;
}

void tables_destroy(struct tables *tables)
{
    if (!tables)
        return;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (tables->selves[i] && parts[i]->clear)
            parts[i]->clear(tables->selves[i]);
        free(tables->selves[i]);
    }
    outline_clear(&tables->pass.outline);
    crew_clear(&tables->pass.crew);
    ARRAY_CLEAR(&tables->pass.extras);
    keys_clear(&tables->programs);
    free(tables->pass.readings);
    free(tables->pass.job_calls);
    free(tables->function_map);
    free(tables);
}

static void choose_event(struct tables *tables, const struct rank *rank)
{
    struct pass *pass = &tables->pass;
    const char *name = pass->input.event;

    pass->event = name ? NO_EVENT : 0;
    pass->on_cpu_only = false;
    if (!name)
        return;
    ARRAY_EACH (counter, &rank->counters)
        if (counter->name && strcasecmp(counter->name, name) == 0) {
            tables->event_found = true;
            if (counter->sampled)
                pass->event = 1 + (uint32_t)(counter - rank->counters.items);
        }
    /* Samples of time are samples of these, whether or not one asked. */
    if (pass->event == NO_EVENT && (strcasecmp(name, "task-clock") == 0 ||
                                    strcasecmp(name, "cpu-clock") == 0)) {
        tables->event_found = true;
        pass->event = 0;
        pass->on_cpu_only = true;
    }
}

static int note_program(struct tables *tables, const struct rank *rank)
{
    struct pass *pass = &tables->pass;
    uint32_t program = keys_number(&tables->programs, NULL, 0, rank->program);
    struct rank_extra *extra = ARRAY_PUSH(&pass->extras);

    if (program == NO_KEY || !extra)
        return -1;
    if (program >= PROGRAMS_MAX)
        program = PROGRAMS_MAX - 1;
    *extra = (struct rank_extra){.span = pass->span, .program = program};
    pass->program = UINT64_C(1) << program;
    pass->ranks[program]++;
    pass->sampled_ranks[program] +=
        pass->event != NO_EVENT &&
        (rank->sampling.method || rank->sampling.samples.count > 0);
    return 0;
}

int tables_add(struct tables *tables, const struct rank *rank)
{
    struct pass *pass = &tables->pass;
    const struct tables_input *input = &pass->input;

    if (crew_read(&pass->crew, rank, pass->readings) < 0)
        return -1;
    pass->span =
        input->common->launch.mode == LAUNCH_NODE
            ? span_of_process(rank, &pass->crew)
            : span_measure(rank, &pass->crew, input->common->launch.size);
    if (!input->books->closed)
        books_add(input->books, rank, &pass->span);
    if (input->selected && !ranklist_has(input->selected, rank->rank))
        return 0;
    choose_event(tables, rank);
    if (note_program(tables, rank) < 0)
        return -1;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i]->add && parts[i]->add(tables->selves[i], pass, rank) < 0)
            return -1;
    return 0;
}

static int list_missing(struct job *job, const struct books *books)
{
    uint32_t next = 0;

    ARRAY_EACH (account, &books->accounts) {
        if (account->rank > next &&
            ranklist_add(&job->missing, next, account->rank - 1) < 0)
            return -1;
        next = account->rank + 1;
    }
    if (next < job->launch.size)
        return ranklist_add(&job->missing, next, job->launch.size - 1);
    return 0;
}

static const char *state_name(const struct tables_input *input)
{
    if (input->running)
        return "running";
    if (input->books->outcome == OUTCOME_FINISHED)
        return "finished";
    return input->books->outcome == OUTCOME_FAILED ? "failed" : "interrupted";
}

static int describe(struct job *job, const struct tables_input *input)
{
    job->start_unix_ns = input->books->first_unix_ns;
    job->wall_s = seconds(input->books->longest_ns);
    if (schema_copy(&launch_schema, &job->launch, &input->common->launch) < 0 ||
        text_set(&job->state, state_name(input)) < 0 ||
        text_set(&job->event, input->event) < 0 ||
        list_missing(job, input->books) < 0)
        return -1;
    if (input->selected)
        return schema_copy(&ranklist_schema, &job->selected, input->selected);
    return 0;
}

static int map_functions(struct tables *tables)
{
    const struct outline *outline = &tables->pass.outline;
    size_t count = outline->source->functions.count;

    tables->function_map = calloc(count, sizeof(uint32_t));
    if (!tables->function_map)
        return -1;
    for (size_t i = 0; i < count; i++)
        tables->function_map[i] = outline->listed[outline->functions[i]];
    return 0;
}

static int refuse_event(const struct job *job, struct error *err)
{
    char known[256] = "";

    ARRAY_EACH (counter, &job->counters)
        if (counter->sampled)
            snprintf(known + strlen(known), sizeof(known) - strlen(known),
                     ", %s", counter->name);
    if (!*known)
        return error_set(err,
                         "the event '%s' was not recorded, nor any other; "
                         "record it with -e",
                         job->event);
    return error_set(err, "the event '%s' was not recorded; there are: %s",
                     job->event, known + 2);
}

int tables_finish(struct tables *tables, struct error *err)
{
    struct pass *pass = &tables->pass;
    const struct tables_input *input = &pass->input;
    int status;

    if (!input->books->closed)
        books_close(input->books, input->common->nodes.count <= 1);
    status = describe(pass->job, input);
    for (size_t i = 0; status == 0 && i < COUNT_OF(parts); i++)
        if (parts[i]->finish)
            status = parts[i]->finish(tables->selves[i], pass);
    if (status < 0 || map_functions(tables) < 0)
        return error_set(err, "out of memory making the tables");
    if (input->event && !tables->event_found)
        return refuse_event(pass->job, err);
    return 0;
}

const uint32_t *tables_function_map(const struct tables *tables)
{
    return tables->function_map;
}

int tables_add_tree(struct tables *tables, const struct rank *rank)
{
    struct pass *pass = &tables->pass;

    if (crew_read(&pass->crew, rank, pass->readings) < 0)
        return -1;
    choose_event(tables, rank);
    return trees_add(pass, rank);
}
