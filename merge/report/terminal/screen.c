/* screen.c - writing lines of safe text, in the style that a stream suits. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "merge/report/terminal/screen.h"
#include "merge/report/words/name.h"
#include "merge/report/words/text.h"

#define LEAST_WIDTH 40
#define FILE_WIDTH 160
#define ASCII_SEPARATOR " | "

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && value[0] ? value : NULL;
}

/* By name, since compute nodes often lack the locale that a terminal has. */
static bool locale_is_utf8(void)
{
    const char *name = variable("LC_ALL");

    if (!name)
        name = variable("LC_CTYPE");
    if (!name)
        name = variable("LANG");
    return name && (strcasestr(name, "utf-8") || strcasestr(name, "utf8"));
}

static size_t stream_width(FILE *out)
{
    const char *columns = variable("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    struct winsize size;

    if (width <= 0 && ioctl(fileno(out), TIOCGWINSZ, &size) == 0)
        width = size.ws_col ? size.ws_col : SCREEN_PAGE_WIDTH;
    if (width <= 0)
        return FILE_WIDTH;
    return width < LEAST_WIDTH ? LEAST_WIDTH : width;
}

void screen_open(struct screen *screen, FILE *out)
{
    const char *terminal = variable("TERM");

    *screen = (struct screen){
        .out = out,
        .width = stream_width(out),
        .colour = isatty(fileno(out)) && !variable("NO_COLOR") &&
                  !(terminal && strcmp(terminal, "dumb") == 0),
        .unicode = locale_is_utf8(),
    };
}

int screen_close(struct screen *screen)
{
    bool failed = screen->out && (fflush(screen->out) || ferror(screen->out));

    return pool_clear(&screen->pool) < 0 || failed ? -1 : 0;
}

static const char *separator_of(const struct screen *screen)
{
    return screen->unicode ? SCREEN_SEPARATOR : ASCII_SEPARATOR;
}

static const char *with_ascii_separators(struct pool *pool, const char *text)
{
    char *copy = pool_alloc(pool, strlen(text) + 1, 1), *end = copy;

    if (!copy)
        return "";
    for (const char *dot; (dot = strstr(text, SCREEN_SEPARATOR));
         text = dot + strlen(SCREEN_SEPARATOR))
        end = stpcpy(mempcpy(end, text, dot - text), ASCII_SEPARATOR);
    memcpy(end, text, strlen(text) + 1);
    return copy;
}

const char *screen_clean(struct screen *screen, const char *text)
{
    if (screen->unicode)
        return text_clean(&screen->pool, text, TEXT_PRINTABLE);
    if (text && strstr(text, SCREEN_SEPARATOR))
        text = with_ascii_separators(&screen->pool, text);
    return text_clean(&screen->pool, text, TEXT_ASCII);
}

const char *screen_name(struct screen *screen, const char *name, size_t width)
{
    return name_shorten(&screen->pool, screen_clean(screen, name), width);
}

void screen_put(struct screen *screen, enum style style, const char *text)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",     [STYLE_FAINT] = "2",
        [STYLE_LABEL] = "1;36", [STYLE_WARNING] = "1;33",
        [STYLE_BAD] = "1;31",   [STYLE_COMPUTE] = "32",
        [STYLE_WAIT] = "31",    [STYLE_TRANSFER] = "34",
    };
    bool coloured = screen->colour && style != STYLE_PLAIN;
    int spaces = (int)screen->spaces;

    text = screen_clean(screen, text);
    if (!text[0])
        return;
    screen->column += text_width(text);
    screen->spaces = 0;
    if (screen->out && coloured)
        fprintf(screen->out, "%*s\033[%sm%s\033[0m", spaces, "", codes[style],
                text);
    else if (screen->out)
        fprintf(screen->out, "%*s%s", spaces, "", text);
}

void screen_move(struct screen *screen, size_t column)
{
    if (column > screen->column) {
        screen->spaces += column - screen->column;
        screen->column = column;
    }
}

void screen_put_right(struct screen *screen, enum style style, size_t end,
                      const char *text)
{
    size_t width = text_width(screen_clean(screen, text));

    screen_move(screen, end > width ? end - width : 0);
    screen_put(screen, style, text);
}

void screen_end_line(struct screen *screen)
{
    if (screen->out)
        fputc('\n', screen->out);
    screen->lines++;
    screen->column = screen->spaces = 0;
}

/* Where the first line of 'text' ends, and where the next begins. */
static size_t find_break(const char *text, size_t width, const char *separator,
                         size_t *next)
{
    const char *breaks[] = {separator, " "};
    size_t fit = text_fit(text, width);

    for (size_t i = 0; text[fit] && i < 2; i++)
        for (size_t at = fit; at > 0; at--)
            if (strncmp(text + at, breaks[i], strlen(breaks[i])) == 0) {
                *next = at + strlen(breaks[i]);
                return at;
            }
    *next = fit;
    return fit;
}

void screen_paragraph(struct screen *screen, enum style style, const char *text,
                      size_t most_lines)
{
    size_t indent = screen->column, width = SCREEN_PAGE_WIDTH - indent;

    text = name_fold_in_prose(&screen->pool, screen_clean(screen, text));
    for (size_t line = 1; line == 1 || text[0]; line++) {
        size_t length, next;

        if (line == most_lines)
            text = text_cut(&screen->pool, text, width);
        length = find_break(text, width, separator_of(screen), &next);
        screen_move(screen, indent);
        screen_put(screen, style,
                   pool_printf(&screen->pool, "%.*s", (int)length, text));
        screen_end_line(screen);
        text += next;
    }
}

void screen_label(struct screen *screen, enum style style, const char *label)
{
    screen_put(screen, style,
               text_cut(&screen->pool, screen_clean(screen, label),
                        SCREEN_LABEL_WIDTH - 1));
    screen_move(screen, SCREEN_LABEL_WIDTH);
}

void screen_entry(struct screen *screen, const char *label, const char *text,
                  size_t most_lines)
{
    if (!text || !text[0])
        return;
    screen_label(screen, STYLE_LABEL, label);
    screen_paragraph(screen, STYLE_PLAIN, text, most_lines);
}
