/* bars.c - the picture of how groups of ranks spent their time. */
#include <math.h>

#include "merge/report/terminal/terminal.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"
#include "merge/report/words/text.h"

#define RANKS_WIDTH 20
#define FIGURE_WIDTH 9

enum part {
    PART_COMPUTE,
    PART_WAIT,
    PART_TRANSFER,
    PART_UNJUDGED,
    PART_UNMEASURED,
    PART_COUNT,
};

static const struct {
    const char *name;
    const char *unicode;
    const char *ascii;
    enum style style;
} parts[PART_COUNT] = {
    [PART_COMPUTE] = {"compute", "\u2588", "#", STYLE_COMPUTE},
    [PART_WAIT] = {"wait", "\u2591", ".", STYLE_WAIT},
    [PART_TRANSFER] = {"transfer", "\u2592", "=", STYLE_TRANSFER},
    [PART_UNJUDGED] = {"other MPI", "\u2584", "?", STYLE_FAINT},
    [PART_UNMEASURED] = {"compute or MPI", "-", "-", STYLE_FAINT},
};

struct bars {
    struct screen *screen;
    bool has_mpi;
    bool has_crowds; /* of more than one rank */
    size_t start;
    size_t width;
    double longest_s;
    bool drawn[PART_COUNT];
};

/* fmax turns what was not measured into nothing to draw. */
static double split(const struct job_group *group, double seconds[PART_COUNT])
{
    seconds[PART_COMPUTE] = fmax(group->useful_s, 0);
    seconds[PART_UNMEASURED] =
        isnan(group->useful_s) ? fmax(group->wall_s, 0) : 0;
    seconds[PART_WAIT] = fmax(group->wait_s, 0);
    seconds[PART_TRANSFER] = fmax(group->transfer_s, 0);
    seconds[PART_UNJUDGED] =
        fmax(group->mpi_s - seconds[PART_WAIT] - seconds[PART_TRANSFER], 0);
    return seconds[PART_COMPUTE] + seconds[PART_WAIT] + seconds[PART_TRANSFER] +
           seconds[PART_UNJUDGED] + seconds[PART_UNMEASURED];
}

static void put_part(struct screen *screen, enum part part, size_t count)
{
    const char *glyph =
        screen->unicode ? parts[part].unicode : parts[part].ascii;
    const char *run = "";

    while (count--)
        run = pool_join(&screen->pool, run, "", glyph);
    screen_put(screen, parts[part].style, run);
}

static const char *label_of(struct pool *pool, const struct job_group *group)
{
    return pool_printf(pool, "rank%s %s",
                       ranklist_count(&group->ranks) == 1 ? "" : "s",
                       phrase_ranks(pool, &group->ranks, RANKS_WIDTH));
}

static void print_bar(struct bars *bars, const struct job_group *group)
{
    struct screen *screen = bars->screen;
    struct pool *pool = &screen->pool;
    double seconds[PART_COUNT], end_s = 0;
    size_t count = ranklist_count(&group->ranks),
           at = bars->start + bars->width;

    split(group, seconds);
    screen_put(screen, STYLE_PLAIN, label_of(pool, group));
    screen_move(screen, bars->start);
    for (enum part part = 0; part < PART_COUNT; part++) {
        size_t end;

        end_s += seconds[part];
        end = bars->start +
              lround(fmin(end_s / bars->longest_s, 1) * bars->width);
        bars->drawn[part] |= end > screen->column;
        put_part(screen, part, end > screen->column ? end - screen->column : 0);
    }
    screen_put_right(
        screen, STYLE_PLAIN, at += FIGURE_WIDTH,
        quantity_seconds(pool, bars->has_mpi ? group->useful_s : end_s));
    if (bars->has_mpi)
        screen_put_right(screen, STYLE_PLAIN, at += FIGURE_WIDTH,
                         quantity_seconds(pool, group->mpi_s));
    if (bars->has_crowds)
        screen_put_right(screen, STYLE_PLAIN, at + FIGURE_WIDTH,
                         pool_printf(pool, "%zu", count));
    screen_end_line(screen);
}

static const char *part_name(const struct bars *bars, enum part part)
{
    if (part == PART_UNJUDGED && !bars->drawn[PART_WAIT] &&
        !bars->drawn[PART_TRANSFER])
        return "MPI";
    return bars->has_mpi || part != PART_COMPUTE ? parts[part].name : "running";
}

static void print_key(const struct bars *bars)
{
    struct screen *screen = bars->screen;
    size_t end = bars->start + bars->width;

    screen_move(screen, bars->width < 44 ? SCREEN_LABEL_WIDTH : bars->start);
    for (enum part part = 0; part < PART_COUNT; part++) {
        if (!bars->drawn[part])
            continue;
        put_part(screen, part, 1);
        screen_move(screen, screen->column + 1);
        screen_put(screen, STYLE_FAINT, part_name(bars, part));
        screen_move(screen, screen->column + 2);
    }
    screen_put_right(screen, STYLE_FAINT, end += FIGURE_WIDTH,
                     bars->has_mpi ? "compute" : "time");
    if (bars->has_mpi)
        screen_put_right(screen, STYLE_FAINT, end += FIGURE_WIDTH, "MPI");
    if (bars->has_crowds)
        screen_put_right(screen, STYLE_FAINT, end + FIGURE_WIDTH, "ranks");
    screen_end_line(screen);
}

/* Of more groups than fit, those at both extremes tell the most. */
static bool is_shown(const struct job *job, const struct job_group *group,
                     size_t most_rows)
{
    double own[PART_COUNT], other[PART_COUNT];
    size_t busier = 0;

    split(group, own);
    ARRAY_EACH (rival, &job->groups) {
        split(rival, other);
        busier += other[PART_COMPUTE] > own[PART_COMPUTE] ||
                  (other[PART_COMPUTE] == own[PART_COMPUTE] && rival < group);
    }
    return busier < (most_rows + 1) / 2 ||
           job->groups.count - busier <= most_rows / 2;
}

void print_bars(struct screen *screen, const struct job *job, size_t most_rows)
{
    struct bars bars = {.screen = screen, .has_mpi = job_has_mpi(job)};
    size_t left_out = 0;

    ARRAY_EACH (group, &job->groups) {
        size_t start = text_width(label_of(&screen->pool, group)) + 2;
        double seconds[PART_COUNT];

        bars.has_crowds |= ranklist_count(&group->ranks) > 1;
        bars.start = start > bars.start ? start : bars.start;
        bars.longest_s = fmax(bars.longest_s, split(group, seconds));
    }
    if (bars.longest_s <= 0)
        return;
    bars.width = SCREEN_PAGE_WIDTH - bars.start -
                 FIGURE_WIDTH * (1 + bars.has_mpi + bars.has_crowds);
    ARRAY_EACH (group, &job->groups)
        if (is_shown(job, group, most_rows))
            print_bar(&bars, group);
        else
            left_out += ranklist_count(&group->ranks);
    if (left_out)
        screen_paragraph(
            screen, STYLE_FAINT,
            pool_printf(&screen->pool, "and %s between these",
                        quantity_plural(&screen->pool, left_out, "rank")),
            1);
    print_key(&bars);
}
