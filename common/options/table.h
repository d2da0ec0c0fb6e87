/* table.h - the rows that parsing, help, manual pages and completions share. */
#ifndef HPCPROF_OPTIONS_TABLE_H
#define HPCPROF_OPTIONS_TABLE_H

#include "common/options/options.h"

enum option_type {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_WORDS, /* may be repeated */
    OPTION_NUMBER,
    OPTION_RANKS,
};

struct option_row {
    unsigned commands; /* 1 << each enum command that takes it */
    char letter;       /* 0 if it has none */
    const char *name;
    const char *variable; /* NULL if it has none */
    enum option_type type;
    size_t offset;       /* in struct options */
    const char *value;   /* the value's name in the help */
    const char *choices; /* separated by spaces, where the values are fixed */
    const char *preset;  /* the default, as it would be typed */
    double least;
    double most;
    const char *help;
};

struct command_row {
    const char *name; /* "" for recording */
    const char *operands;
    const char *help;
    const char *description; /* for the manual page */
    const char *status;      /* what its exit status means */
};

/* A row without a name ends the options. */
extern const struct option_row option_rows[];
extern const struct command_row command_rows[COMMAND_COUNT];

static inline bool option_applies(const struct option_row *row,
                                  enum command command)
{
    return (row->commands & (1U << command)) != 0;
}

#endif
