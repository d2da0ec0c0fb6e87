/* frame.c - what surrounds every view: the job's heading and its warnings. */
#include <string.h>

#include "merge/report/terminal/terminal.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/quantity.h"
#include "merge/report/words/text.h"

#define LEAST_COMMAND_WIDTH 8

/* The program's directory is the first thing to give up. */
static const char *short_command(struct screen *screen, const struct job *job,
                                 size_t width)
{
    const char *command =
        screen_clean(screen, phrase_command(&screen->pool, job));
    const char *slash = memrchr(command, '/', strcspn(command, " '"));

    if (slash && text_width(command) > width)
        command = slash + 1;
    return text_cut(&screen->pool, command, width);
}

void print_heading(struct screen *screen, const struct job *job)
{
    struct pool *pool = &screen->pool;
    const char *state = job->state ? job->state : "unknown";
    const char *facts = pool_printf(
        pool, SCREEN_SEPARATOR "%s" SCREEN_SEPARATOR "%s" SCREEN_SEPARATOR,
        phrase_size(pool, job), quantity_seconds(pool, job->wall_s));
    size_t most = SCREEN_PAGE_WIDTH - LEAST_COMMAND_WIDTH - strlen(state);

    facts = text_cut(pool, screen_clean(screen, facts), most);
    screen_put(screen, STYLE_BOLD,
               short_command(screen, job,
                             LEAST_COMMAND_WIDTH + most - text_width(facts)));
    screen_put(screen, STYLE_PLAIN, facts);
    screen_put(screen, strcmp(state, "finished") == 0 ? STYLE_PLAIN : STYLE_BAD,
               state);
    screen_end_line(screen);
}

void print_warnings(struct screen *screen, const struct job *job, size_t most,
                    size_t most_lines)
{
    size_t count = job->warnings.list.count;
    size_t shown = most && most < count ? most : count;

    for (size_t i = 0; i < shown; i++) {
        screen_label(screen, STYLE_WARNING, "Warning");
        screen_paragraph(screen, STYLE_PLAIN, job->warnings.list.items[i].text,
                         most_lines);
    }
    if (shown < count)
        screen_entry(screen, "",
                     pool_printf(&screen->pool,
                                 "and %zu more, which any other --view lists",
                                 count - shown),
                     1);
}
