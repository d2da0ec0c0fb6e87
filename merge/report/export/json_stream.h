/* json_stream.h - writing a JSON document a piece at a time.
 *
 * Jansson writes each value. Only the outer brackets are written here, so that
 * a list of 100,000 ranks never needs to be in memory as a whole.
 */
#ifndef HPCPROF_REPORT_JSON_STREAM_H
#define HPCPROF_REPORT_JSON_STREAM_H

#include <jansson.h>
#include <stdio.h>

#include "merge/report/views/table.h"

/* Set 'out' and zero the rest. The output is ASCII without a '<', so it is
 * safe on a terminal and inside a page's script element.
 */
struct json_stream {
    FILE *out;
    int digits; /* the significant ones in real numbers; 0 for the default */
    bool follows;
    bool failed;
};

/* 'key' is NULL inside a list. 'bracket' is one of "{[" or "}]". */
void stream_open(struct json_stream *stream, const char *key, char bracket);
void stream_close(struct json_stream *stream, char bracket);

/* Takes the value. NULL stands for a lack of memory. */
void stream_put(struct json_stream *stream, const char *key, json_t *value);

/* A list of objects, one for each row. */
void stream_put_rows(struct json_stream *stream, const char *key,
                     const struct table *table);

/* End the document. Returns -1 if any part of it failed. */
int stream_finish(struct json_stream *stream);

/* New values, or NULL if memory ran out. The unmeasured becomes null. */
json_t *json_of_text(const char *text);
json_t *json_of_number(double number);
json_t *json_of_ranks(const struct ranklist *ranks);
json_t *json_of_stack(const struct job *job, const struct stack *stack);
json_t *json_of_cell(const struct table *table, const struct row *row,
                     const struct column *column);
json_t *json_of_row(const struct table *table, const struct row *row);

/* Add to a container, taking both values. NULL if either is, or on failure. */
json_t *json_with(json_t *object, const char *key, json_t *value);
json_t *json_with_item(json_t *list, json_t *item);

#endif
