/* options.c - parsing the command line and its HPCPROF_ variables. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/spelling.h"
#include "common/options/value.h"

#define MAX_ROWS 64
#define FIRST_ROW_CODE 256 /* getopt's code for a row, above all letters */
#define OPERAND_CODE 1

struct parser {
    struct options *options;
    struct option longs[MAX_ROWS + 1];
    char shorts[2 * MAX_ROWS + 3];
    bool given[MAX_ROWS];
    struct error *err;
};

static bool is_word(int argc, char *const *argv, const char *word)
{
    return argc > 1 && strcmp(argv[1], word) == 0;
}

/* Returns the number of words that name the command, or -1. */
static int read_command(struct options *options, int argc, char *const *argv,
                        struct error *err)
{
    static const char *const reserved[] = {"top", "annotate", "export"};

    for (enum command i = COMMAND_REPORT; i < COMMAND_COUNT; i++)
        if (is_word(argc, argv, command_rows[i].name)) {
            options->command = i;
            return 1;
        }
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (is_word(argc, argv, reserved[i]))
            return error_set(err,
                             "'%s' is reserved for a later command; to profile "
                             "a program of that name, put -- before it",
                             reserved[i]);
    if (is_word(argc, argv, "help")) {
        options->help = true;
        read_command(options, argc - 1, argv + 1, NULL);
        return argc - 1;
    }
    options->stat = is_word(argc, argv, "stat");
    options->version = is_word(argc, argv, "version");
    return options->stat || options->version || is_word(argc, argv, "record");
}

static void describe_rows(struct parser *parser)
{
    enum command command = parser->options->command;
    struct option *next = parser->longs;
    char *letters = parser->shorts;

    /* The application's words are its own, but directories and options mix. */
    *letters++ = command == COMMAND_RECORD ? '+' : '-';
    *letters++ = ':';
    for (int i = 0; option_rows[i].name; i++) {
        const struct option_row *row = &option_rows[i];

        if (!option_applies(row, command))
            continue;
        *next++ = (struct option){.name = row->name,
                                  .has_arg = row->type != OPTION_FLAG,
                                  .val = FIRST_ROW_CODE + i};
        if (row->letter)
            *letters++ = row->letter;
        if (row->letter && row->type != OPTION_FLAG)
            *letters++ = ':';
    }
}

static const struct option_row *find_row(enum command command, int code)
{
    if (code >= FIRST_ROW_CODE)
        return &option_rows[code - FIRST_ROW_CODE];
    for (const struct option_row *row = option_rows; code && row->name; row++)
        if (row->letter == code && option_applies(row, command))
            return row;
    return NULL;
}

static int refuse_unknown(struct parser *parser, const char *word)
{
    enum command command = parser->options->command;
    const char *name = command_rows[command].name;
    struct spelling spelling = {.typed = word + strspn(word, "-")};

    for (const struct option_row *row = option_rows; row->name; row++)
        if (option_applies(row, command))
            spelling_offer(&spelling, row->name);
    if (word[1] == '-' && spelling.best[0])
        return error_set(parser->err, "unknown option %s; did you mean --%s?",
                         word, spelling.best);
    return error_set(parser->err,
                     "unknown option %s; see '" HPCPROF_COMMAND "%s%s --help'",
                     word, name[0] ? " " : "", name);
}

static int refuse(struct parser *parser, int code, const char *word)
{
    const struct option_row *row = find_row(parser->options->command, optopt);
    char letter[] = {'-', (char)optopt, '\0'};

    if (!row)
        return refuse_unknown(parser, optopt ? letter : word);
    if (code == ':')
        return error_set(parser->err, "--%s needs its %s", row->name,
                         row->value);
    return error_set(parser->err, "--%s takes no value", row->name);
}

/* An abbreviation would stop working once a later release adds an option. */
static bool is_abbreviated(const struct option_row *row, const char *word)
{
    return strcspn(word + 2, "=") != strlen(row->name);
}

static int read_flags(struct parser *parser, int argc, char *const *argv)
{
    struct options *options = parser->options;

    opterr = 0;
    optind = 0;
    for (;;) {
        const char *word = argv[optind ? optind : 1];
        int code = getopt_long(argc, argv, parser->shorts, parser->longs, NULL);
        const struct option_row *row = find_row(options->command, code);

        if (code == -1)
            break;
        if (code == OPERAND_CODE) {
            if (words_add(&options->operands, optarg, parser->err) < 0)
                return -1;
            continue;
        }
        if (!row)
            return refuse(parser, code, word);
        if (code >= FIRST_ROW_CODE && is_abbreviated(row, word))
            return refuse_unknown(parser, word);
        parser->given[row - option_rows] = true;
        if (option_store(options, row, row->type == OPTION_FLAG ? "1" : optarg,
                         parser->err) < 0)
            return error_prefix(parser->err, "--%s", row->name);
    }
    for (int i = optind; i < argc; i++)
        if (words_add(&options->operands, argv[i], parser->err) < 0)
            return -1;
    return 0;
}

static int read_variables(struct parser *parser)
{
    struct options *options = parser->options;

    for (const struct option_row *row = option_rows; row->name; row++) {
        const char *text = row->variable ? getenv(row->variable) : NULL;

        if (!option_applies(row, options->command) ||
            parser->given[row - option_rows] ||
            (row->type == OPTION_FLAG &&
             *(bool *)((char *)options + row->offset)))
            continue;
        if (!text || !text[0])
            text = row->preset;
        if (text && option_store(options, row, text, parser->err) < 0)
            return error_prefix(parser->err, "%s", row->variable);
    }
    return 0;
}

int options_parse(struct options *options, int argc, char *const *argv,
                  struct error *err)
{
    struct parser parser = {.options = options, .err = err};
    int skipped;

    *options = (struct options){.command = COMMAND_RECORD};
    skipped = read_command(options, argc, argv, err);
    if (skipped < 0)
        return -1;
    describe_rows(&parser);
    if (read_flags(&parser, argc - skipped, argv + skipped) < 0)
        return -1;
    /* HPCPROF_DISABLE must work as a way out of a mistake in a variable. */
    if (options->help || options->version ||
        (options->command == COMMAND_RECORD &&
         options->operands.list.count > 0 && options_disabled()))
        return 0;
    return read_variables(&parser);
}

void options_clear(struct options *options)
{
    ARRAY_CLEAR(&options->operands.list);
    ARRAY_CLEAR(&options->events.list);
    ARRAY_CLEAR(&options->pids.list);
    ARRAY_CLEAR(&options->fail_if.list);
    ranklist_clear(&options->sample_ranks);
    ranklist_clear(&options->ranks);
}

bool options_disabled(void)
{
    const char *text = getenv("HPCPROF_DISABLE");

    return text && option_truth(text) == 1;
}
