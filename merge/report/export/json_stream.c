/* json_stream.c - writing a JSON document a piece at a time. */
#include <math.h>
#include <string.h>

#include "merge/report/export/json_stream.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/text.h"

#define DEFAULT_DIGITS 12
#define LARGEST_EXACT_INTEGER 9e15

static int write_escaped(const char *bytes, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '<' || bytes[i] == '\x7f')
            fprintf(out, "\\u%04x", bytes[i]);
        else
            putc_unlocked(bytes[i], out);
    return 0;
}

static void begin_value(struct json_stream *stream, const char *key)
{
    if (stream->follows)
        fputs(",\n", stream->out);
    if (key)
        fprintf(stream->out, "\"%s\":", key);
}

void stream_open(struct json_stream *stream, const char *key, char bracket)
{
    begin_value(stream, key);
    fputc(bracket, stream->out);
    stream->follows = false;
}

void stream_close(struct json_stream *stream, char bracket)
{
    fputc(bracket, stream->out);
    stream->follows = true;
}

void stream_put(struct json_stream *stream, const char *key, json_t *value)
{
    int digits = stream->digits ? stream->digits : DEFAULT_DIGITS;
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII |
                   JSON_REAL_PRECISION(digits);

    begin_value(stream, key);
    if (!value || json_dump_callback(value, write_escaped, stream->out, flags))
        stream->failed = true;
    json_decref(value);
    stream->follows = true;
}

void stream_put_rows(struct json_stream *stream, const char *key,
                     const struct table *table)
{
    stream_open(stream, key, '[');
    ARRAY_EACH (row, &table->rows)
        stream_put(stream, NULL, json_of_row(table, row));
    stream_close(stream, ']');
}

int stream_finish(struct json_stream *stream)
{
    fputc('\n', stream->out);
    return stream->failed || ferror(stream->out) ? -1 : 0;
}

json_t *json_of_text(const char *text)
{
    struct pool pool = {0};
    json_t *value;

    if (!text)
        return json_null();
    value = json_string_nocheck(text_clean(&pool, text, TEXT_UTF8));
    if (pool_clear(&pool) == 0)
        return value;
    json_decref(value);
    return NULL;
}

json_t *json_of_number(double number)
{
    if (!isfinite(number))
        return json_null();
    if (number == trunc(number) && fabs(number) < LARGEST_EXACT_INTEGER)
        return json_integer((json_int_t)number);
    return json_real(number);
}

json_t *json_with(json_t *object, const char *key, json_t *value)
{
    struct pool pool = {0};
    int status = json_object_set_new_nocheck(
        object, text_clean(&pool, key, TEXT_UTF8), value);

    if (pool_clear(&pool) == 0 && status == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *json_with_item(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

json_t *json_of_ranks(const struct ranklist *ranks)
{
    json_t *list = json_array();

    ARRAY_EACH (range, &ranks->ranges)
        for (uint64_t rank = range->first; list && rank <= range->last; rank++)
            list = json_with_item(list, json_integer((json_int_t)rank));
    return list;
}

json_t *json_of_stack(const struct job *job, const struct stack *stack)
{
    json_t *list = json_array();

    ARRAY_EACH (frame, &stack->frames)
        list = json_with_item(
            list, json_of_text(phrase_function(job, frame->function)));
    return list;
}

json_t *json_of_cell(const struct table *table, const struct row *row,
                     const struct column *column)
{
    const struct cell *cell = table_cell(table, row, column);

    if (column_is_numeric(column))
        return json_of_number(cell->number);
    if (column->kind == KIND_RANKS)
        return json_of_ranks(cell->ranks);
    if (column->kind == KIND_STACK)
        return json_of_stack(table->job, cell->stack);
    return json_of_text(cell->text);
}

json_t *json_of_row(const struct table *table, const struct row *row)
{
    json_t *object = json_object();

    ARRAY_EACH (column, &table->columns)
        object =
            json_with(object, column->key, json_of_cell(table, row, column));
    return object;
}
