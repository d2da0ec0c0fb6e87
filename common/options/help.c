/* help.c - the text of --help, from the table of options. */
#include <string.h>

#include "common/options/table.h"

#define HELP_COLUMN 28
#define LAST_COLUMN 79

/* Print a term, and its text wrapped in a column to the right of it. */
static void print_entry(FILE *out, const char *term, const char *text)
{
    int column = fprintf(out, "  %-*s", HELP_COLUMN - 3, term);

    while (*text) {
        int length = (int)strcspn(text, " ");

        if (column + 1 + length > LAST_COLUMN)
            column = fprintf(out, "\n%*s", HELP_COLUMN - 1, "") - 1;
        column += fprintf(out, " %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

static void print_option(FILE *out, const struct option_row *row)
{
    char letter[] = {'-', row->letter, ',', '\0'};
    char term[64];
    char text[512];
    int used =
        snprintf(text, sizeof(text), "%s%s%s", row->help,
                 row->choices ? ": " : "", row->choices ? row->choices : "");

    if (row->preset)
        snprintf(text + used, sizeof(text) - (size_t)used, " (default: %s)",
                 row->preset);
    snprintf(term, sizeof(term), "%-3s --%s %s", row->letter ? letter : "",
             row->name, row->value ? row->value : "");
    print_entry(out, term, text);
}

static void print_commands(FILE *out)
{
    fputs("\nFor example:\n"
          "  srun -n 64 " HPCPROF_COMMAND " ./app\n"
          "  mpirun " HPCPROF_COMMAND " --stat ./app\n"
          "\nOptions can be variables too, such as HPCPROF_OUTPUT; the flag "
          "wins.\nHPCPROF_DISABLE=1 just executes the program.\n"
          "\nCommands, each with a --help of its own:\n",
          out);
    for (enum command i = COMMAND_REPORT; i < COMMAND_COUNT; i++) {
        char term[64];

        snprintf(term, sizeof(term), "%s %s", command_rows[i].name,
                 command_rows[i].operands);
        print_entry(out, term, command_rows[i].help);
    }
}

void options_help(enum command command, FILE *out)
{
    const struct command_row *about = &command_rows[command];

    fprintf(out, "Usage: " HPCPROF_COMMAND "%s%s [OPTION...]%s%s\n  %s\n\n",
            about->name[0] ? " " : "", about->name,
            about->operands[0] ? " " : "", about->operands, about->help);
    fputs("Options:\n", out);
    for (const struct option_row *row = option_rows; row->name; row++)
        if (option_applies(row, command))
            print_option(out, row);
    if (command == COMMAND_RECORD)
        print_commands(out);
}
