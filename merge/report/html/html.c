/* html.c - the self-contained page: its fixed source, and a job's data. */
#include <string.h>

#include "merge/report/export/export.h"
#include "merge/report/html/data.h"
#include "merge/report/report.h"
#include "merge/report/words/name.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/text.h"

#define DATA_MARK "\"data\"</script>"
#define DIGITS 5
#define PROSE_WIDTH 2000
#define MOST_ENTRIES 100

/* Made by page/embed.cmake. */
extern const unsigned char page_source[];

json_t *data_of_text(const char *text, size_t width)
{
    struct pool pool = {0};
    json_t *value;

    if (!text)
        return json_null();
    value = json_string_nocheck(
        name_shorten(&pool, text_clean(&pool, text, TEXT_PRINTABLE), width));
    if (pool_clear(&pool) == 0)
        return value;
    json_decref(value);
    return NULL;
}

static json_t *prose(struct pool *pool, const char *text)
{
    return data_of_text(text ? name_fold_in_prose(pool, text) : NULL,
                        PROSE_WIDTH);
}

static json_t *data_of_job(struct pool *pool, const struct job *job)
{
    return json_pack(
        "{ss so so so so so so so so so so ss sb so so so}", "unit",
        phrase_sampled_unit(job), "command",
        data_of_text(phrase_command(pool, job), DATA_NAME_WIDTH), "size",
        prose(pool, phrase_size(pool, job)), "state", prose(pool, job->state),
        "endReason", prose(pool, job->end_reason), "verdict",
        prose(pool, job->verdict), "launchId", prose(pool, job->launch.id),
        "event", prose(pool, job->event), "memory",
        prose(pool, phrase_memory(pool, job, "; ")), "trust",
        prose(pool, phrase_trust(pool, job, "; ")), "noSamples",
        prose(pool, phrase_no_samples(pool, job)), "version", HPCPROF_VERSION,
        "hasMpi", job_has_mpi(job), "wall", json_of_number(job->wall_s),
        "ranks", json_integer(job->launch.size), "efficiency",
        json_of_efficiency(&job->efficiency));
}

static json_t *data_of_evidence(struct pool *pool,
                                const struct evidence *evidence)
{
    const char *text = evidence->text, *tab = text ? strrchr(text, '\t') : NULL;
    const char *name =
        tab ? pool_printf(pool, "%.*s", (int)(tab - text), text) : NULL;

    return json_pack("{so so so}", "label", prose(pool, evidence->label),
                     "name", data_of_text(name, DATA_NAME_WIDTH), "text",
                     prose(pool, tab ? tab + 1 : text));
}

static json_t *data_of_finding(struct pool *pool,
                               const struct job_finding *finding)
{
    json_t *evidence = json_array();

    for (size_t i = 0; i < finding->evidence.count && i < MOST_ENTRIES; i++)
        evidence = json_with_item(
            evidence, data_of_evidence(pool, &finding->evidence.items[i]));
    return json_pack(
        "{so so so so so so so}", "kind", prose(pool, finding->kind), "ranks",
        prose(pool, phrase_ranks(pool, &finding->ranks, DATA_RANKS_WIDTH)),
        "name", data_of_text(finding->function, DATA_NAME_WIDTH), "cost",
        json_of_number(finding->cost_s), "text", prose(pool, finding->text),
        "advice", prose(pool, finding->advice), "evidence", evidence);
}

static void put_data(struct json_stream *stream, const struct job *job)
{
    struct pool pool = {0};

    stream_open(stream, NULL, '{');
    stream_put(stream, "job", data_of_job(&pool, job));
    stream_open(stream, "findings", '[');
    for (size_t i = 0; i < job->findings.count && i < MOST_ENTRIES; i++)
        stream_put(stream, NULL,
                   data_of_finding(&pool, &job->findings.items[i]));
    stream_close(stream, ']');
    stream_open(stream, "warnings", '[');
    for (size_t i = 0; i < job->warnings.list.count && i < MOST_ENTRIES; i++)
        stream_put(stream, NULL,
                   prose(&pool, job->warnings.list.items[i].text));
    stream_close(stream, ']');
    stream_put(stream, "tables", data_of_tables(job));
    stream_put(stream, "flame", data_of_flame(job));
    stream_put(stream, "timeline", data_of_timeline(job));
    stream_put(stream, "matrix", data_of_matrix(job));
    stream_close(stream, '}');
    stream->failed |= pool_clear(&pool) < 0;
}

int report_html(const struct job *job, FILE *out)
{
    const char *page = (const char *)page_source,
               *mark = strstr(page, DATA_MARK);
    struct json_stream stream = {.out = out, .digits = DIGITS};

    if (!mark)
        return -1;
    fwrite(page, 1, mark - page, out);
    put_data(&stream, job);
    fputs(strchr(mark, '<'), out);
    return stream.failed || ferror(out) ? -1 : 0;
}
