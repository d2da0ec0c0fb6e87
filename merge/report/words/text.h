/* text.h - making any bytes safe to show, and measuring the result. */
#ifndef HPCPROF_REPORT_TEXT_H
#define HPCPROF_REPORT_TEXT_H

#include "merge/report/words/pool.h"

/* What may stay as it is. All else is spelled out, as in "\x1b". */
enum text_alphabet {
    TEXT_UTF8,      /* any valid UTF-8, for formats that escape by themselves */
    TEXT_PRINTABLE, /* nothing that moves a cursor or reorders a line */
    TEXT_ASCII,     /* printable ASCII */
};

/* May return 'text' itself. NULL becomes "". */
const char *text_clean(struct pool *pool, const char *text,
                       enum text_alphabet alphabet);

/* These take cleaned text, and count in a terminal's columns. */
size_t text_width(const char *text);

/* The length in bytes of the longest start that fits. */
size_t text_fit(const char *text, size_t width);

/* The text, ending in "..." if it had to be cut. */
const char *text_cut(struct pool *pool, const char *text, size_t width);

/* A word that a shell reads back as 'text'. */
const char *text_quote(struct pool *pool, const char *text);

#endif
