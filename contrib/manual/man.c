/* man.c - a command's manual page. */
#include "contrib/manual/manual.h"

/* A bare '-' may be set as a hyphen, which no shell takes for a minus. */
static void put_text(FILE *out, const char *text)
{
    for (; *text; text++)
        if (*text == '-')
            fputs("\\-", out);
        else if (*text == '\'')
            fputs("\\(aq", out);
        else
            fputc(*text, out);
}

static void put_line(FILE *out, const char *request, const char *text)
{
    fputs(request, out);
    put_text(out, text);
    fputc('\n', out);
}

static void put_option(FILE *out, const struct option_row *row)
{
    fputs(".TP\n", out);
    if (row->letter)
        fprintf(out, "\\fB\\-%c\\fR, ", row->letter);
    fputs("\\fB\\-\\-", out);
    put_text(out, row->name);
    fprintf(out, "\\fR \\fI%s\\fR\n", row->value ? row->value : "");
    put_line(out, "", row->help);
    if (row->choices)
        put_line(out, ".br\nOne of: ", row->choices);
    if (row->preset)
        put_line(out, ".br\nDefault: ", row->preset);
    if (row->variable)
        put_line(out, ".br\nVariable: ", row->variable);
}

static void put_page_name(FILE *out, enum command command)
{
    put_text(out, HPCPROF_COMMAND);
    if (command != COMMAND_RECORD)
        fprintf(out, "\\-%s", command_rows[command].name);
}

void write_man(FILE *out, enum command command)
{
    const struct command_row *about = &command_rows[command];

    fputs(".TH ", out);
    put_page_name(out, command);
    fputs(" 1 \"\" \"hpcprof " HPCPROF_VERSION "\"\n.nh\n.ad l\n.SH NAME\n",
          out);
    put_page_name(out, command);
    put_line(out, " \\- ", about->help);
    fprintf(out, ".SH SYNOPSIS\n.B " HPCPROF_COMMAND " %s\n", about->name);
    put_line(out, "[OPTION...] ", about->operands);
    put_line(out, ".SH DESCRIPTION\n", about->description);
    fputs(".SH OPTIONS\n", out);
    for (const struct option_row *row = option_rows; row->name; row++)
        if (option_applies(row, command))
            put_option(out, row);
    put_line(out, ".SH EXIT STATUS\n", about->status);
    fputs(".SH SEE ALSO\n", out);
    for (enum command other = 0; other < COMMAND_COUNT; other++)
        if (other != command) {
            put_page_name(out, other);
            fputs("(1),\n", out);
        }
    fputs("and the manual in the installation's share/doc/hpcprof.\n", out);
}
