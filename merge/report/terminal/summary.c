/* summary.c - the page that a job ends with. */
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "merge/report/terminal/terminal.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"
#include "merge/report/words/text.h"

#define PAGE_LINES 40

/* How much of each part a page shows. */
struct budget {
    size_t explained; /* findings with their evidence */
    size_t evidence;  /* entries of each of those */
    size_t findings;
    size_t groups;
    size_t functions;
    size_t counters;
    size_t warnings;
    size_t lines; /* of any one paragraph */
};

/* The first that fits is used. The last fits whatever the job. */
static const struct budget budgets[] = {
    {3, 9, 6, 12, 5, 30, 6, 5}, {2, 9, 4, 8, 5, 24, 4, 4},
    {1, 9, 4, 8, 5, 20, 4, 4},  {1, 9, 3, 6, 3, 18, 3, 3},
    {1, 7, 3, 4, 3, 16, 3, 3},  {1, 6, 2, 4, 3, 14, 2, 3},
    {1, 5, 2, 4, 2, 12, 2, 2},  {1, 3, 1, 2, 2, 10, 2, 2},
    {0, 0, 1, 2, 2, 6, 1, 2},   {0, 0, 1, 2, 1, 4, 1, 1},
};

static void print_findings(struct screen *screen, const struct job *job,
                           const struct budget *budget)
{
    size_t shown = MIN(job->findings.count, budget->findings);

    for (size_t i = 0; i < shown; i++) {
        const struct job_finding *finding = &job->findings.items[i];

        screen_put(screen, STYLE_BAD,
                   pool_printf(&screen->pool, "%zu.", i + 1));
        screen_move(screen, screen->column + 1);
        screen_paragraph(screen, STYLE_PLAIN, finding->text, budget->lines);
        if (i < budget->explained)
            print_evidence(screen, finding, budget->evidence, budget->lines);
        screen_entry(screen, "Try", finding->advice, budget->lines);
        if (i + 1 == shown && shown < job->findings.count)
            screen_paragraph(screen, STYLE_FAINT,
                             pool_printf(&screen->pool,
                                         "and %zu more in " RESULT_HTML,
                                         job->findings.count - shown),
                             1);
        screen_end_line(screen);
    }
}

static void print_efficiency(struct screen *screen, const struct job *job)
{
    const struct efficiency *efficiency = &job->efficiency;
    struct pool *pool = &screen->pool;
    const char *text = quantity_share(pool, efficiency->parallel);

    if (isnan(efficiency->parallel) ||
        (job->launch.size == 1 && !job_has_mpi(job)))
        return;
    text = pool_printf(pool, "parallel efficiency %s", text);
    if (!isnan(efficiency->load_balance * efficiency->communication))
        text = pool_printf(pool, "%s = load balance %s %s communication %s",
                           text, quantity_share(pool, efficiency->load_balance),
                           screen->unicode ? "\u00d7" : "x",
                           quantity_share(pool, efficiency->communication));
    screen_entry(screen, "Useful", text, 2);
}

static const char *telling_view(const struct job *job)
{
    const char *kind = job->findings.count ? job->findings.items[0].kind : NULL;

    if (kind && (strcmp(kind, "crash") == 0 || strcmp(kind, "hang") == 0))
        return "stacks";
    if (kind && strcmp(kind, "threads") == 0)
        return "threads";
    if (kind && job->waits.count)
        return strcmp(kind, "communication") == 0 ? "mpi" : "waits";
    return job->trust.samples > 0 ? "functions" : "ranks";
}

/* A long command goes on after a backslash, so that it can still be pasted. */
static void print_more(struct screen *screen, const struct job *job)
{
    const char *directory = phrase_directory(job), *command;
    struct pool *pool = &screen->pool;

    if (!directory)
        return;
    command = screen_clean(
        screen, pool_printf(pool, HPCPROF_COMMAND " report %s --view %s",
                            text_quote(pool, directory), telling_view(job)));
    screen_label(screen, STYLE_LABEL, "More");
    for (int line = 1; line < 3; line++) {
        size_t room = SCREEN_PAGE_WIDTH - screen->column;
        size_t length = text_fit(command, room - 1);
        const char *space = memrchr(command, ' ', length);

        if (text_width(command) <= room)
            break;
        if (space)
            length = space + 1 - command;
        screen_put(screen, STYLE_PLAIN,
                   pool_printf(pool, "%.*s\\", (int)length, command));
        screen_end_line(screen);
        command += length;
    }
    screen_paragraph(screen, STYLE_PLAIN, command, 1);
    if (screen->page_follows ||
        access(pool_printf(pool, "%s/" RESULT_HTML, directory), F_OK) == 0)
        screen_entry(screen, "", "or open " RESULT_HTML " in that directory",
                     1);
}

static void print_page(struct screen *screen, const struct job *job,
                       const struct budget *budget)
{
    struct pool *pool = &screen->pool;
    size_t lines;

    print_heading(screen, job);
    if (job->end_reason &&
        !(job->verdict && strcasestr(job->verdict, job->end_reason)))
        screen_paragraph(screen, STYLE_BAD, job->end_reason, 2);
    screen_end_line(screen);
    if (job->verdict) {
        screen_paragraph(screen, STYLE_BOLD, job->verdict, budget->lines + 1);
        screen_end_line(screen);
    }
    print_findings(screen, job, budget);
    lines = screen->lines;
    if (job->launch.mode == LAUNCH_NODE)
        print_processes(screen, job, budget->groups);
    else if (job->launch.size > 1 || job_has_mpi(job))
        print_bars(screen, job, budget->groups);
    if (screen->lines > lines)
        screen_end_line(screen);
    if (job->launch.mode == LAUNCH_STAT)
        print_stat(screen, job, budget->counters, budget->lines);
    else
        print_top_functions(screen, job, budget->functions, budget->lines);
    screen_end_line(screen);
    print_efficiency(screen, job);
    if (job->launch.mode != LAUNCH_NODE)
        screen_entry(screen, "Memory",
                     phrase_memory(pool, job, SCREEN_SEPARATOR), 2);
    screen_entry(screen, "Trust", phrase_trust(pool, job, SCREEN_SEPARATOR), 3);
    print_warnings(screen, job, budget->warnings, budget->lines);
    print_more(screen, job);
}

static bool fits(struct screen *screen, const struct job *job,
                 const struct budget *budget)
{
    struct screen trial = {.width = SCREEN_PAGE_WIDTH,
                           .unicode = screen->unicode,
                           .page_follows = screen->page_follows};

    print_page(&trial, job, budget);
    screen->pool.failed |= screen_close(&trial) < 0;
    return trial.lines <= PAGE_LINES;
}

void print_summary(struct screen *screen, const struct job *job)
{
    const struct budget *budget = budgets;

    while (budget + 1 < budgets + COUNT_OF(budgets) &&
           !fits(screen, job, budget))
        budget++;
    screen->width = SCREEN_PAGE_WIDTH;
    print_page(screen, job, budget);
}
