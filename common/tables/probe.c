/* probe.c - handing rows of the probe's tables to threads. */
#include "common/tables/probe.h"

#include "common/base/clock.h"

/* Past the first number of rows, short-lived threads that were started in one
 * function follow each other in one row. Past the second, all such threads do.
 */
#define ROWS_BEFORE_SHARING_SHORT 32
#define ROWS_BEFORE_SHARING_ALL 256
#define SHORT_LIFE_CPU_NS (20 * NS_PER_MS)

#define CHANGING_HANDS (-1)

uint32_t probe_row_count(const struct probe_tables *tables)
{
    uint32_t count = atomic_load(&tables->row_count);

    return count < PROBE_ROWS ? count : PROBE_ROWS;
}

struct probe_row *probe_row_find(struct probe_tables *tables, int32_t pid,
                                 int32_t tid)
{
    for (uint32_t i = probe_row_count(tables); i-- > 0;)
        if (atomic_load(&tables->rows[i].holder) == tid &&
            tables->rows[i].pid == pid)
            return &tables->rows[i];
    return NULL;
}

static bool take(struct probe_row *row, int32_t from)
{
    return atomic_compare_exchange_strong(&row->holder, &from, CHANGING_HANDS);
}

static bool suits(const struct probe_row *row,
                  const struct probe_holder *holder, uint32_t count)
{
    if (atomic_load(&row->holder) != 0 || row->holders == 0)
        return false;
    if (count == PROBE_ROWS)
        return true;
    return row->start_place == holder->start_place &&
           row->is_main == (holder->pid == holder->tid) &&
           (count >= ROWS_BEFORE_SHARING_ALL ||
            row->past_cpu_ns / row->holders < SHORT_LIFE_CPU_NS);
}

static struct probe_row *take_row(struct probe_tables *tables,
                                  const struct probe_holder *holder)
{
    uint32_t count = probe_row_count(tables);
    uint32_t index;

    for (uint32_t i = 0; i < count && count >= ROWS_BEFORE_SHARING_SHORT; i++)
        if (suits(&tables->rows[i], holder, count) && take(&tables->rows[i], 0))
            return &tables->rows[i];
    if (count == PROBE_ROWS)
        return NULL;
    index = atomic_fetch_add(&tables->row_count, 1);
    return index < PROBE_ROWS && take(&tables->rows[index], 0)
               ? &tables->rows[index]
               : NULL;
}

struct probe_row *probe_row_claim(struct probe_tables *tables,
                                  const struct probe_holder *holder)
{
    struct probe_row *row = take_row(tables, holder);

    if (!row)
        return NULL;
    row->marks = (struct probe_marks){0};
    row->holders++;
    row->pid = holder->pid;
    row->tid = holder->tid;
    row->is_main = holder->pid == holder->tid;
    row->start_place = holder->start_place;
    row->start_ns = holder->start_ns;
    row->start_cpu_ns = holder->start_cpu_ns;
    row->exit_ns = row->exit_cpu_ns = 0;

    /* Threads that each live for under a period get samples between them. */
    row->sampled_cpu_ns = holder->start_cpu_ns - row->owed_ns;
    row->owed_ns = 0;
    atomic_store(&row->holder, holder->tid);
    return row;
}

bool probe_row_release(struct probe_row *row, int32_t tid, int64_t end_ns,
                       int64_t end_cpu_ns)
{
    if (!take(row, tid))
        return false;
    if (end_ns > row->start_ns)
        row->past_wall_ns += end_ns - row->start_ns;
    if (end_cpu_ns > row->start_cpu_ns)
        row->past_cpu_ns += end_cpu_ns - row->start_cpu_ns;
    if (end_cpu_ns > row->sampled_cpu_ns &&
        end_cpu_ns - row->sampled_cpu_ns < 2 * SHORT_LIFE_CPU_NS)
        row->owed_ns = end_cpu_ns - row->sampled_cpu_ns;
    atomic_store(&row->holder, 0);
    return true;
}
