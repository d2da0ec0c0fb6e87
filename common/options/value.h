/* value.h - checking an option's value and storing it. */
#ifndef HPCPROF_OPTIONS_VALUE_H
#define HPCPROF_OPTIONS_VALUE_H

#include "common/options/table.h"

/* 'text' must outlive 'options'. The error does not name the option. */
int option_store(struct options *options, const struct option_row *row,
                 const char *text, struct error *err);

/* Read yes or no as people write them: 1 or 0, or -1 for anything else. */
int option_truth(const char *text);

/* Append a word, and keep a NULL after the last. */
int words_add(struct words *words, const char *word, struct error *err);

#endif
