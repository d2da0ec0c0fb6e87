/* evidence.c - the labelled lines that support a finding. */
#include <string.h>
#include <sys/param.h>

#include "merge/report/terminal/terminal.h"
#include "merge/report/words/text.h"

#define DETAIL_INDENT (SCREEN_LABEL_WIDTH + 2)
#define LEAST_NAME_WIDTH 24

/* Evidence that reads "name<TAB>figures" is set in two columns. */
static const char *figures_of(const struct evidence *evidence)
{
    const char *tab = evidence->text ? strrchr(evidence->text, '\t') : NULL;

    return tab ? tab + 1 : NULL;
}

static const char *name_of(struct screen *screen,
                           const struct evidence *evidence, size_t width)
{
    int length = (int)(figures_of(evidence) - 1 - evidence->text);

    return screen_name(
        screen, pool_printf(&screen->pool, "%.*s", length, evidence->text),
        width);
}

static size_t name_width(struct screen *screen,
                         const struct job_finding *finding)
{
    size_t names = 0, room = SCREEN_PAGE_WIDTH - DETAIL_INDENT - 2;
    size_t whole = room;

    ARRAY_EACH (evidence, &finding->evidence)
        if (figures_of(evidence))
            room = MIN(room, whole - MIN(strlen(figures_of(evidence)),
                                         whole - LEAST_NAME_WIDTH));
    ARRAY_EACH (evidence, &finding->evidence)
        if (figures_of(evidence)) {
            size_t width = text_width(name_of(screen, evidence, room));

            names = width > names ? width : names;
        }
    return names;
}

void print_evidence(struct screen *screen, const struct job_finding *finding,
                    size_t most, size_t most_lines)
{
    size_t width = name_width(screen, finding);

    for (size_t i = 0; i < MIN(finding->evidence.count, most); i++) {
        const struct evidence *evidence = &finding->evidence.items[i];

        if (!figures_of(evidence)) {
            screen_entry(screen, evidence->label, evidence->text, most_lines);
            continue;
        }
        screen_label(screen, STYLE_LABEL, evidence->label);
        screen_move(screen, evidence->label ? 0 : DETAIL_INDENT);
        screen_put(screen, STYLE_BOLD, name_of(screen, evidence, width));
        screen_move(screen, DETAIL_INDENT + width + 2);
        screen_paragraph(screen, STYLE_PLAIN, figures_of(evidence), 1);
    }
}
