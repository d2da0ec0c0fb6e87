/* timeline.c - ranks by time, as a map of shaded characters. */
#include <math.h>

#include "merge/report/terminal/terminal.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"

#define MOST_ROWS 24
#define LABEL_WIDTH 15
#define MAP_WIDTH 64
#define LEVELS 5

struct map {
    struct screen *screen;
    const struct job *job;
    size_t bins;
    double most_bytes;
    bool has_mpi; /* or else the map shows the use of CPU */
};

/* The mean shares and the most memory of some tracks, in one column. */
static struct job_bin gather(const struct map *map, size_t first, size_t end,
                             size_t column)
{
    size_t from = column * map->bins / MAP_WIDTH;
    size_t to = (column + 1) * map->bins / MAP_WIDTH;
    struct job_bin sum = {.rss_bytes = NAN};
    double count = 0;

    for (size_t i = first; i < end; i++) {
        const struct job_track *track = &map->job->tracks.items[i];

        for (size_t j = from; (j < to || j == from) && j < track->bins.count;
             j++) {
            const struct job_bin *bin = &track->bins.items[j];

            sum.rss_bytes = fmax(sum.rss_bytes, bin->rss_bytes);
            if (isnan(bin->cpu_share) && isnan(bin->mpi_share))
                continue;
            sum.cpu_share += fmax(bin->cpu_share, 0);
            sum.mpi_share += fmax(bin->mpi_share, 0);
            count++;
        }
    }
    return (struct job_bin){.cpu_share = count ? sum.cpu_share / count : NAN,
                            .mpi_share = count ? sum.mpi_share / count : NAN,
                            .rss_bytes = sum.rss_bytes};
}

static const char *shade(const struct screen *screen, double share)
{
    static const char *const unicode[LEVELS] = {"\u00b7", "\u2591", "\u2592",
                                                "\u2593", "\u2588"};
    static const char *const ascii[LEVELS] = {".", ":", "+", "*", "#"};
    long level = lround(fmin(fmax(share, 0), 1) * (LEVELS - 1));

    return isnan(share) ? "" : screen->unicode ? unicode[level] : ascii[level];
}

static void print_row(const struct map *map, size_t first, size_t end)
{
    const struct ranklist *low = &map->job->tracks.items[first].ranks;
    const struct ranklist *high = &map->job->tracks.items[end - 1].ranks;
    struct screen *screen = map->screen;
    const char *label = phrase_ranks(&screen->pool, low, LABEL_WIDTH - 1);
    bool has_mpi = map->has_mpi;

    if (low != high && low->ranges.count && high->ranges.count)
        label = pool_printf(&screen->pool, "%u-%u", low->ranges.items[0].first,
                            high->ranges.items[high->ranges.count - 1].last);
    screen_put_right(screen, STYLE_PLAIN, LABEL_WIDTH - 1, label);
    for (size_t column = 0; column < MAP_WIDTH; column++) {
        struct job_bin bin = gather(map, first, end, column);

        screen_move(screen, LABEL_WIDTH + column);
        screen_put(screen, has_mpi ? STYLE_WAIT : STYLE_COMPUTE,
                   shade(screen, has_mpi ? bin.mpi_share : bin.cpu_share));
    }
    screen_end_line(screen);
}

static void print_memory(const struct map *map)
{
    struct screen *screen = map->screen;

    screen_put_right(screen, STYLE_PLAIN, LABEL_WIDTH - 1, "memory");
    for (size_t column = 0; column < MAP_WIDTH; column++) {
        struct job_bin bin = gather(map, 0, map->job->tracks.count, column);

        screen_move(screen, LABEL_WIDTH + column);
        screen_put(screen, STYLE_TRANSFER,
                   shade(screen, bin.rss_bytes / map->most_bytes));
    }
    screen_end_line(screen);
}

static void print_key(const struct map *map)
{
    struct screen *screen = map->screen;
    struct pool *pool = &screen->pool;
    const char *key = "";

    screen_move(screen, LABEL_WIDTH);
    screen_put(screen, STYLE_FAINT, "0 s");
    screen_put_right(screen, STYLE_FAINT, LABEL_WIDTH + MAP_WIDTH,
                     quantity_seconds(pool, map->bins * map->job->bin_s));
    screen_end_line(screen);
    screen_end_line(screen);
    for (int level = 0; level < LEVELS; level++)
        key = pool_join(pool, key, "  ",
                        pool_printf(pool, "%s %d%%",
                                    shade(screen, level / (LEVELS - 1.0)),
                                    100 * level / (LEVELS - 1)));
    if (map->most_bytes > 0)
        key = pool_printf(pool, "%s;  memory is the largest rank's, up to %s",
                          key, quantity_bytes(pool, map->most_bytes));
    screen_paragraph(screen, STYLE_FAINT, key, 0);
}

void print_timeline(struct screen *screen, const struct job *job)
{
    struct map map = {.screen = screen, .job = job};
    size_t tracks = job->tracks.count;
    size_t rows = tracks < MOST_ROWS ? tracks : MOST_ROWS;

    ARRAY_EACH (track, &job->tracks) {
        map.bins = track->bins.count > map.bins ? track->bins.count : map.bins;
        ARRAY_EACH (bin, &track->bins) {
            map.most_bytes = fmax(map.most_bytes, bin->rss_bytes);
            map.has_mpi |= bin->mpi_share > 0;
        }
    }
    screen_paragraph(screen, STYLE_LABEL,
                     map.has_mpi ? "Share of time in MPI, by rank and time"
                                 : "Use of a core, by rank and time",
                     0);
    for (size_t row = 0; row < rows; row++)
        print_row(&map, row * tracks / rows, (row + 1) * tracks / rows);
    if (map.most_bytes > 0)
        print_memory(&map);
    print_key(&map);
}
