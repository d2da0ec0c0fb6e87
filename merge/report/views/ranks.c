/* ranks.c - the views by rank, node and thread. */
#include <math.h>

#include "merge/report/views/views.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"

const char *view_host(const struct job *job, const struct job_rank *rank)
{
    return rank->node < job->nodes.count
               ? job->nodes.items[rank->node].node.host
               : NULL;
}

static const struct column rank_columns[] = {
    {"rank", "rank", .kind = KIND_INDEX},
    {"host", "host", .kind = KIND_TEXT, .spare = true},
    {"wall_s", "wall", .kind = KIND_SECONDS},
    {"cpu_s", "cpu", .kind = KIND_SECONDS,
     "of all threads; a rank that spins in MPI uses CPU too"},
    {"useful_s", "useful", .kind = KIND_SECONDS, "time outside MPI"},
    {"mpi_s", "mpi", .kind = KIND_SECONDS},
    {"wait_s", "wait", .kind = KIND_SECONDS,
     "the part of mpi spent because a partner had not arrived"},
    {"wait_error_s", .kind = KIND_SECONDS},
    {"transfer_s", .kind = KIND_SECONDS},
    {"unclassified_s", .kind = KIND_SECONDS},
    {"caused_wait_s", "caused", .kind = KIND_SECONDS,
     "the other ranks' waiting that traces back to this rank"},
    {"peak_rss_bytes", "memory", .kind = KIND_BYTES, "peak resident"},
    {"off_cpu_s", "asleep", .kind = KIND_SECONDS, .spare = true},
    {"runqueue_s", "no-core", .kind = KIND_SECONDS,
     "ready to run, but without a core", .spare = true},
    {"samples", .kind = KIND_COUNT},
    {"complete_stacks", .kind = KIND_COUNT},
    {"cpus", "cpus", .kind = KIND_TEXT, .spare = true},
    {"cores", .kind = KIND_TEXT},
    {"numa_nodes", .kind = KIND_TEXT},
    {"program", .kind = KIND_TEXT},
    {"label", "process", .kind = KIND_NAME},
};

static void add_ranks(struct table *table)
{
    table->title = "Ranks";
    table->why_empty = "No rank has left any data.";
    ARRAY_EACH (rank, &table->job->ranks) {
        const struct cell cells[] = {
            NUMBER(rank->rank),
            TEXT(view_host(table->job, rank)),
            NUMBER(rank->wall_s),
            NUMBER(rank->cpu_s),
            NUMBER(rank->useful_s),
            NUMBER(rank->mpi_s),
            NUMBER(rank->wait_s),
            NUMBER(rank->wait_error_s),
            NUMBER(rank->transfer_s),
            NUMBER(rank->unclassified_s),
            NUMBER(rank->caused_wait_s),
            NUMBER(quantity_of(rank->peak_rss_bytes)),
            NUMBER(rank->off_cpu_s),
            NUMBER(rank->runqueue_s),
            NUMBER(quantity_of(rank->samples)),
            NUMBER(quantity_of(rank->complete_stacks)),
            TEXT(rank->placement.cpus),
            TEXT(rank->placement.cores),
            TEXT(rank->placement.numa_nodes),
            TEXT(rank->program),
            TEXT(rank->label),
        };

        TABLE_ROW(table, cells);
    }
}

static bool is_counted_by_rank(const struct job_counter *counter)
{
    return counter->name && !counter->per_node && !counter->is_ratio;
}

void view_ranks(struct table *table)
{
    TABLE_COLUMNS(table, rank_columns);
    add_ranks(table);
}

void view_ranks_and_counts(struct table *table)
{
    const struct job *job = table->job;
    const struct column *column;

    TABLE_COLUMNS(table, rank_columns);
    ARRAY_EACH (counter, &job->counters) {
        const struct column added = {counter->name, counter->name,
                                     .kind = KIND_AMOUNT, .spare = true};

        if (is_counted_by_rank(counter))
            table_add_columns(table, &added, 1);
    }
    add_ranks(table);
    if (table->pool.failed)
        return;
    column = table->columns.items + COUNT_OF(rank_columns);
    ARRAY_EACH (counter, &job->counters) {
        if (!is_counted_by_rank(counter))
            continue;
        for (size_t i = 0; i < table->rows.count; i++)
            *table_cell(table, &table->rows.items[i], column) =
                AMOUNT(view_rank_count(&job->ranks.items[i], counter->name),
                       counter->unit);
        column++;
    }
}

static double known(uint32_t count)
{
    return count ? (double)count : NAN;
}

void view_nodes(struct table *table)
{
    static const struct column columns[] = {
        {"host", "host", .kind = KIND_TEXT},
        {"ranks", "ranks", .kind = KIND_RANKS},
        {"useful_s", "useful", .kind = KIND_SECONDS, "the mean of its ranks"},
        {"mpi_s", "mpi", .kind = KIND_SECONDS},
        {"wait_s", "wait", .kind = KIND_SECONDS},
        {"transfer_s", "transfer", .kind = KIND_SECONDS},
        {"peak_rss_bytes", "memory", .kind = KIND_BYTES},
        {"memory_bytes", .kind = KIND_BYTES},
        {"cores", .kind = KIND_COUNT},
        {"numa_nodes", .kind = KIND_COUNT},
        {"cpu_model", .kind = KIND_TEXT},
    };

    table->title = "Nodes";
    TABLE_COLUMNS(table, columns);
    ARRAY_EACH (node, &table->job->nodes) {
        const struct topology *topology = &node->node.topology;
        const struct cell cells[] = {
            TEXT(node->node.host),
            RANKS(&node->ranks),
            NUMBER(node->useful_s),
            NUMBER(node->mpi_s),
            NUMBER(node->wait_s),
            NUMBER(node->transfer_s),
            NUMBER(quantity_of(node->peak_rss_bytes)),
            NUMBER(topology->memory_bytes > 0 ? topology->memory_bytes : NAN),
            NUMBER(known(topology->cores)),
            NUMBER(known(topology->numa_nodes)),
            TEXT(topology->cpu_model),
        };

        TABLE_ROW(table, cells);
    }
}

void view_threads(struct table *table)
{
    static const struct column columns[] = {
        {"rank", "rank", .kind = KIND_INDEX},
        {"tid", "tid", .kind = KIND_INDEX, .spare = true},
        {"role", "role", .kind = KIND_TEXT,
         "helpers only serve or await others; their sleep is in no function"},
        {"wall_s", "wall", .kind = KIND_SECONDS},
        {"cpu_s", "cpu", .kind = KIND_SECONDS},
        {"useful_s", "useful", .kind = KIND_SECONDS},
        {"idle_s", "idle", .kind = KIND_SECONDS,
         "waiting for other threads, spinning or not"},
        {"mpi_s", "mpi", .kind = KIND_SECONDS},
        {"off_cpu_s", "asleep", .kind = KIND_SECONDS},
        {"runqueue_s", "no-core", .kind = KIND_SECONDS,
         "ready to run, but without a core", .spare = true},
        {"name", "name", .kind = KIND_NAME},
    };

    table->title = "Threads";
    table->why_empty = phrase_no_samples(&table->pool, table->job);
    TABLE_COLUMNS(table, columns);
    ARRAY_EACH (thread, &table->job->threads) {
        const struct cell cells[] = {
            NUMBER(thread->rank),      NUMBER(thread->tid),
            TEXT(thread->role),        NUMBER(thread->wall_s),
            NUMBER(thread->cpu_s),     NUMBER(thread->useful_s),
            NUMBER(thread->idle_s),    NUMBER(thread->mpi_s),
            NUMBER(thread->off_cpu_s), NUMBER(thread->runqueue_s),
            TEXT(thread->name),
        };

        TABLE_ROW(table, cells);
    }
}

void view_stacks(struct table *table)
{
    static const struct column columns[] = {
        {"ranks", "ranks", .kind = KIND_RANKS},
        {"count", "count", .kind = KIND_COUNT},
        {"age_s", "age", .kind = KIND_SECONDS},
        {"in_mpi", "in", .kind = KIND_TEXT},
        {"function", "function", .kind = KIND_NAME},
        {"file", .kind = KIND_TEXT},
        {"line", .kind = KIND_INDEX},
        {"stack", "stack", .kind = KIND_STACK},
    };

    table->title = "Where each rank was last seen";
    table->why_empty = phrase_no_samples(&table->pool, table->job);
    TABLE_COLUMNS(table, columns);
    ARRAY_EACH (stack, &table->job->stacks) {
        const struct cell cells[] = {
            RANKS(&stack->ranks),
            NUMBER(ranklist_count(&stack->ranks)),
            NUMBER(stack->age_s),
            TEXT(stack->in_mpi),
            TEXT(stack->place.function),
            TEXT(stack->place.file),
            NUMBER(known(stack->place.line)),
            STACK(&stack->stack),
        };

        TABLE_ROW(table, cells);
    }
}

void view_timeline(struct table *table)
{
    static const struct column columns[] = {
        {"ranks", "ranks", .kind = KIND_RANKS},
        {"start_s", "start", .kind = KIND_SECONDS},
        {"end_s", "end", .kind = KIND_SECONDS},
        {"cpu_share", "cpu", .kind = KIND_SHARE, "of one core"},
        {"mpi_share", "mpi", .kind = KIND_SHARE},
        {"rss_bytes", "memory", .kind = KIND_BYTES, "of the largest rank"},
    };
    double bin_s = table->job->bin_s;

    table->title = "Timeline";
    table->why_empty = "The run was too short for a timeline.";
    TABLE_COLUMNS(table, columns);
    ARRAY_EACH (track, &table->job->tracks)
        ARRAY_EACH (bin, &track->bins) {
            double start_s = (bin - track->bins.items) * bin_s;
            const struct cell cells[] = {
                RANKS(&track->ranks),    NUMBER(start_s),
                NUMBER(start_s + bin_s), NUMBER(bin->cpu_share),
                NUMBER(bin->mpi_share),  NUMBER(bin->rss_bytes),
            };

            TABLE_ROW(table, cells);
        }
}
