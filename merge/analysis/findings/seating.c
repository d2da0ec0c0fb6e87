/* seating.c - how many of the job's busy threads each CPU of a node has. */
#include "merge/analysis/findings/seating.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SEATS 8192

struct plan {
    enum seat_kind kind;
    double load[MAX_SEATS];
    size_t used; /* the rest of 'load' is zero */
    struct ranklist seats;
    const char *parsed; /* the text that 'seats' holds */
};

/* Lists of CPUs are spelled as lists of ranks are. */
static bool parse_seats(struct ranklist *seats, const char *text)
{
    seats->ranges.count = 0;
    if (text && ranklist_parse(seats, text, NULL) == 0 &&
        !ranklist_overlaps(seats, MAX_SEATS, RANK_MAX))
        return true;
    seats->ranges.count = 0;
    return false;
}

size_t list_length(const char *text)
{
    struct ranklist list = {0};
    size_t length = parse_seats(&list, text) ? ranklist_count(&list) : 0;

    ranklist_clear(&list);
    return length;
}

static size_t find_seats(struct plan *plan, const struct facts *facts)
{
    const struct placement *placement = &facts->row->placement;
    const char *text =
        plan->kind == SEAT_CPU ? placement->cpus : placement->cores;

    if (!text || !plan->parsed || strcmp(text, plan->parsed) != 0)
        parse_seats(&plan->seats, text);
    plan->parsed = text;
    return ranklist_count(&plan->seats);
}

static void sit_down(struct plan *plan, const struct facts *facts)
{
    size_t count = find_seats(plan, facts);

    ARRAY_EACH (range, &plan->seats.ranges) {
        for (uint32_t i = range->first; i <= range->last; i++)
            plan->load[i] += facts->busy_threads / (double)count;
        if (range->last >= plan->used)
            plan->used = range->last + 1;
    }
}

static struct seat look_around(struct plan *plan, const struct facts *facts,
                               size_t taken)
{
    struct seat seat = {.seats = find_seats(plan, facts), .taken = taken};

    ARRAY_EACH (range, &plan->seats.ranges)
        for (uint32_t i = range->first; i <= range->last; i++)
            seat.load += plan->load[i];
    seat.load = seat.seats ? seat.load / (double)seat.seats : NAN;
    return seat;
}

static void seat_node(struct inquiry *inquiry, struct plan *plan,
                      const struct ranklist *ranks, seat_fn *visit,
                      void *context)
{
    const struct facts *facts;
    size_t taken = 0;

    memset(plan->load, 0, plan->used * sizeof(plan->load[0]));
    plan->used = 0;
    ARRAY_EACH (range, &ranks->ranges)
        for (uint32_t rank = range->first; rank <= range->last; rank++)
            if ((facts = inquiry_rank(inquiry, rank)))
                sit_down(plan, facts);
    for (size_t i = 0; i < plan->used; i++)
        taken += plan->load[i] > 0;
    ARRAY_EACH (range, &ranks->ranges) {
        for (uint32_t rank = range->first; rank <= range->last; rank++) {
            struct seat seat;

            facts = inquiry_rank(inquiry, rank);
            if (!facts)
                continue;
            seat = look_around(plan, facts, taken);
            visit(inquiry, facts, &seat, context);
        }
    }
}

void each_seat(struct inquiry *inquiry, enum seat_kind kind, seat_fn *visit,
               void *context)
{
    struct plan *plan = calloc(1, sizeof(*plan));

    if (!plan) {
        inquiry->failed = true;
        return;
    }
    plan->kind = kind;
    ARRAY_EACH (node, &inquiry->job->nodes)
        seat_node(inquiry, plan, &node->ranks, visit, context);
    ranklist_clear(&plan->seats);
    free(plan);
}
