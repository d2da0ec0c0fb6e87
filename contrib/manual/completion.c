/* completion.c - completion scripts for bash and zsh. */
#include <string.h>

#include "contrib/manual/manual.h"

/* Both scripts pick a command by its word, and recording comes last. */
static void put_cases(FILE *out, const char *word,
                      void (*put_case)(FILE *, enum command))
{
    fprintf(out, "    case %s in\n", word);
    for (int i = COMMAND_COUNT - 1; i >= 0; i--) {
        fprintf(out, "    %s)\n", i ? command_rows[i].name : "*");
        put_case(out, (enum command)i);
        fputs("        ;;\n", out);
    }
    fputs("    esac\n", out);
}

static void put_command_names(FILE *out)
{
    for (enum command i = COMMAND_REPORT; i < COMMAND_COUNT; i++)
        fprintf(out, " %s", command_rows[i].name);
}

static void put_bash_case(FILE *out, enum command command)
{
    const struct option_row *row;

    fputs("        case $3 in\n", out);
    for (row = option_rows; row->name; row++)
        if (option_applies(row, command) && row->choices)
            fprintf(out, "        --%s) words='%s' ;;\n", row->name,
                    row->choices);
    fputs("        *) [[ $2 != -* ]] || words='", out);
    for (row = option_rows; row->name; row++)
        if (option_applies(row, command))
            fprintf(out, " --%s", row->name);
    fputs("' ;;\n        esac\n", out);
}

void write_bash_completion(FILE *out)
{
    fputs("# shellcheck shell=bash\n_hpcprof() {\n    local words=\n", out);
    put_cases(out, "${COMP_WORDS[1]}", put_bash_case);
    fputs("    ((COMP_CWORD > 1)) || words+='", out);
    put_command_names(out);
    fputs("'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
          "}\ncomplete -o bashdefault -o default -F _hpcprof " HPCPROF_COMMAND
          "\n",
          out);
}

static void put_zsh_option(FILE *out, const struct option_row *row)
{
    bool is_path = row->value && (strcmp(row->value, "DIR") == 0 ||
                                  strcmp(row->value, "FILE") == 0);

    fprintf(out, "            %s", row->type == OPTION_WORDS ? "\\*" : "");
    fprintf(out, row->letter ? "{--%s,-%c}" : "--%s", row->name, row->letter);
    fprintf(out, "\"[%s]", row->help);
    if (row->choices)
        fprintf(out, ":%s:(%s)", row->value, row->choices);
    else if (row->value)
        fprintf(out, ":%s:%s", row->value, is_path ? "_files" : " ");
    fputs("\" \\\n", out);
}

static void put_zsh_case(FILE *out, enum command command)
{
    if (command == COMMAND_RECORD) {
        fputs("        ((CURRENT > 2)) || compadd", out);
        put_command_names(out);
        fputc('\n', out);
    }
    fputs("        _arguments -S \\\n", out);
    for (const struct option_row *row = option_rows; row->name; row++)
        if (option_applies(row, command))
            put_zsh_option(out, row);
    fprintf(out, "            '%s'\n",
            command == COMMAND_RECORD ? "(-)*::program:_normal"
                                      : "*:result:_files -/");
}

void write_zsh_completion(FILE *out)
{
    fputs("#compdef " HPCPROF_COMMAND "\n", out);
    put_cases(out, "$words[2]", put_zsh_case);
}
