/* mpi.c - the views of MPI: call sites, waits and who sends to whom. */
#include <math.h>

#include "merge/report/views/views.h"
#include "merge/report/words/phrase.h"

#define MINOR_SHARE 0.001
#define LEAST_ROWS 15

static bool is_minor(const struct table *table, double time_s)
{
    return table->rows.count >= LEAST_ROWS &&
           time_s < MINOR_SHARE * table->job->over_ranks.wall_s.sum;
}

void view_mpi(struct table *table)
{
    static const struct column columns[] = {
        {"call", "call", .kind = KIND_TEXT},
        {"calls", "calls", .kind = KIND_COUNT},
        {"sent_bytes", "sent", .kind = KIND_BYTES},
        {"time_s", "time", .kind = KIND_SECONDS, "summed over ranks"},
        {"wait_s", "wait", .kind = KIND_SECONDS,
         "the part of it spent because a partner had not arrived"},
        {"unclassified_s", "unjudged", .kind = KIND_SECONDS,
         "could be either waiting or transfer"},
        {"time_max_s", "max", .kind = KIND_SECONDS, "the most in one rank",
         .spare = true},
        {"time_max_rank", "rank", .kind = KIND_INDEX, .spare = true},
        {"function", "from", .kind = KIND_NAME},
        {"source", "source", .kind = KIND_TEXT, .spare = true},
        {"stack", .kind = KIND_STACK},
    };

    table->title = "MPI calls, by where they are made";
    table->why_empty = phrase_no_mpi(table->job);
    TABLE_COLUMNS(table, columns);
    ARRAY_EACH (site, &table->job->sites) {
        const struct cell cells[] = {
            TEXT(site->call),
            NUMBER(site->calls),
            NUMBER(site->sent_bytes),
            NUMBER(site->time_s.sum),
            NUMBER(site->wait_s),
            NUMBER(site->unclassified_s),
            NUMBER(site->time_s.max),
            NUMBER(site->time_s.max_rank),
            TEXT(site->site.function),
            TEXT(phrase_line(&table->pool, site->site.file, site->site.line)),
            STACK(&site->context),
        };
        struct row row = {.minor = is_minor(table, site->time_s.sum)};

        table_add_row(table, row, cells, COUNT_OF(cells));
    }
}

static const char *wait_kind_name(uint32_t kind)
{
    static const char *const names[] = {
        [WAIT_LATE_SENDER] = "late_sender",
        [WAIT_LATE_RECEIVER] = "late_receiver",
        [WAIT_BARRIER] = "barrier",
        [WAIT_N_TO_N] = "n_to_n",
        [WAIT_LATE_BROADCAST] = "late_broadcast",
        [WAIT_EARLY_REDUCE] = "early_reduce",
        [WAIT_FINALIZE] = "finalize",
    };

    return kind < COUNT_OF(names) ? names[kind] : "unknown";
}

static void add_wait(struct table *table, const struct job_wait *wait)
{
    static const struct job_site no_site;
    const struct job *job = table->job;
    const struct job_site *site = wait->site < job->sites.count
                                      ? &job->sites.items[wait->site]
                                      : &no_site;
    const struct cell cells[] = {
        NUMBER(wait->wait_s),
        NUMBER(wait->error_s),
        TEXT(wait_kind_name(wait->kind)),
        RANKS(&wait->waiters),
        TEXT(site->call),
        TEXT(site->site.function),
        TEXT(phrase_line(&table->pool, site->site.file, site->site.line)),
        RANKS(&wait->causes),
        TEXT(wait->cause_function),
    };
    struct row row = {.minor = is_minor(table, wait->wait_s)};

    table_add_row(table, row, cells, COUNT_OF(cells));
}

void view_waits(struct table *table)
{
    static const struct column columns[] = {
        {"wait_s", "wait", .kind = KIND_SECONDS, "summed over the waiters"},
        {"error_s", "+/-", .kind = KIND_SECONDS, .spare = true},
        {"kind", "kind", .kind = KIND_TEXT, .spare = true},
        {"waiters", "waiters", .kind = KIND_RANKS},
        {"call", "in", .kind = KIND_TEXT},
        {"function", "from", .kind = KIND_NAME},
        {"source", "source", .kind = KIND_TEXT, .spare = true},
        {"causes", "for", .kind = KIND_RANKS,
         "the ranks that it goes back to, past any that were waiting too"},
        {"cause_function", "busy-in", .kind = KIND_NAME,
         "what those ranks were doing instead"},
    };

    table->title = "Waits and their causes";
    table->why_empty = table->job->sites.count
                           ? "No waiting was traced to a late partner."
                           : phrase_no_mpi(table->job);
    TABLE_COLUMNS(table, columns);
    ARRAY_EACH (wait, &table->job->waits)
        add_wait(table, wait);
}

void view_matrix(struct table *table)
{
    static const struct column columns[] = {
        {"from", "from", .kind = KIND_INDEX, "ranks of MPI_COMM_WORLD"},
        {"to", "to", .kind = KIND_INDEX},
        {"messages", "messages", .kind = KIND_COUNT},
        {"sent_bytes", "sent", .kind = KIND_BYTES},
    };

    table->title = "Messages between ranks";
    table->why_empty = table->job->sites.count
                           ? "No point-to-point messages were sent."
                           : phrase_no_mpi(table->job);
    TABLE_COLUMNS(table, columns);
    ARRAY_EACH (link, &table->job->links) {
        const struct cell cells[] = {NUMBER(link->from), NUMBER(link->to),
                                     NUMBER(link->messages),
                                     NUMBER(link->sent_bytes)};

        TABLE_ROW(table, cells);
    }
}
