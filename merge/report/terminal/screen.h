/* screen.h - writing lines of safe text, in the style that a stream suits. */
#ifndef HPCPROF_REPORT_SCREEN_H
#define HPCPROF_REPORT_SCREEN_H

#include <stdio.h>

#include "merge/report/words/pool.h"

#define SCREEN_PAGE_WIDTH 80
#define SCREEN_LABEL_WIDTH 8

/* Between the clauses of a paragraph: a dot, and the best place to break. */
#define SCREEN_SEPARATOR " \xc2\xb7 "

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_LABEL,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_COMPUTE,
    STYLE_WAIT,
    STYLE_TRANSFER,
};

struct screen {
    FILE *out; /* NULL to count lines only */
    size_t width;
    bool colour;
    bool unicode;
    bool page_follows; /* report.html is about to be written */
    size_t lines;      /* finished so far */
    size_t column;     /* of the next character */
    size_t spaces;     /* held back, so that no line ends in any */
    struct pool pool;
};

void screen_open(struct screen *screen, FILE *out);

/* Returns -1 if memory ran out or the stream failed. */
int screen_close(struct screen *screen);

/* Text that is safe on this screen. The functions below clean theirs. */
const char *screen_clean(struct screen *screen, const char *text);

/* A function's name, cleaned and at most 'width' columns wide. */
const char *screen_name(struct screen *screen, const char *name, size_t width);

void screen_put(struct screen *screen, enum style style, const char *text);

/* Move right to a column, if the line has not passed it. */
void screen_move(struct screen *screen, size_t column);

/* Write so that the text ends at a column. */
void screen_put_right(struct screen *screen, enum style style, size_t end,
                      const char *text);

void screen_end_line(struct screen *screen);

/* Wrap text between the current column and the page's edge, and end the line.
 * It is cut after 'most_lines', unless that is 0.
 */
void screen_paragraph(struct screen *screen, enum style style, const char *text,
                      size_t most_lines);

/* Start a line with a label in the margin. */
void screen_label(struct screen *screen, enum style style, const char *label);

/* A label and a paragraph; nothing if the text is NULL or empty. */
void screen_entry(struct screen *screen, const char *label, const char *text,
                  size_t most_lines);

#endif
