/* test_formats.c - every view and format, on large, hostile and empty jobs. */
#include <math.h>

#include "merge/report/export/export.h"
#include "merge/report/report.h"
#include "merge/report/terminal/terminal.h"
#include "merge/report/views/views.h"
#include "merge/report/words/text.h"
#include "tests/unit/report/made.h"
#include "tests/unit/unit.h"

static const char *const view_names[] = {
    "summary", "ranks",  "functions", "tree",     "callers",  "mpi",
    "waits",   "matrix", "threads",   "counters", "timeline", "stacks"};

static int write_views(const struct job *job, FILE *out)
{
    struct screen screen;
    int status = 0;

    screen_open(&screen, out);
    for (size_t i = 0; i < COUNT_OF(view_names); i++) {
        struct table table = {.job = job};

        view_find(view_names[i])->build(&table);
        print_view(&screen, view_names[i], &table, false);
        status |= export_csv(&table, out);
        status |= table_clear(&table);
    }
    return screen_close(&screen) | status;
}

static int write_json(const struct job *job, FILE *out)
{
    struct json_stream stream = {.out = out};

    export_report(&stream, job, NULL);
    return stream_finish(&stream);
}

static const struct {
    int (*write)(const struct job *job, FILE *out);
    bool is_json;
} formats[] = {
    {report_closing, false}, {report_warnings, false},  {write_views, false},
    {export_folded, false},  {report_html, false},      {write_json, true},
    {export_hatchet, true},  {export_speedscope, true}, {export_perfetto, true},
};

static void expect_safe_output(struct job *job)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        char *text = captured(formats[i].write, job), *rest = text;
        json_t *parsed = formats[i].is_json ? json_loads(text, 0, NULL) : NULL;
        struct pool pool = {0};

        assert_true(parsed || !formats[i].is_json);
        for (char *line; (line = strsep(&rest, "\n"));) {
            assert_string_equal(text_clean(&pool, line, TEXT_PRINTABLE), line);
            assert_null(strstr(line, "nan "));
            assert_null(strstr(line, "(null)"));
            if (formats[i].write == report_html)
                assert_null(strstr(line, "<script>alert"));
        }
        pool_clear(&pool);
        json_decref(parsed);
        free(text);
    }
    job_destroy(job);
}

static void hostile_names_stay_text(void **state)
{
    (void)state;
    expect_safe_output(made_job(3, HOSTILE));
}

static void empty_rows_and_jobs_are_shown(void **state)
{
    struct job *job = job_create();

    (void)state;
    expect_safe_output(job_create());
    require(
        job && JOB_PUSH(job_rank, &job->ranks) &&
        JOB_PUSH(job_node, &job->nodes) && JOB_PUSH(job_group, &job->groups) &&
        JOB_PUSH(job_function, &job->functions) &&
        JOB_PUSH(job_call, &job->calls) &&
        JOB_PUSH(job_caller, &job->callers) &&
        JOB_PUSH(job_site, &job->sites) && JOB_PUSH(job_wait, &job->waits) &&
        JOB_PUSH(job_thread, &job->threads) &&
        JOB_PUSH(job_counter, &job->counters) &&
        JOB_PUSH(job_track, &job->tracks) &&
        JOB_PUSH(job_stack, &job->stacks) &&
        JOB_PUSH(job_finding, &job->findings));
    expect_safe_output(job);
}

static void expect_one_page(const struct job *job, bool ascii)
{
    char *text, *rest;
    size_t lines = 0;

    setenv("LC_ALL", ascii ? "C" : "xx_XX.UTF-8", 1);
    rest = text = captured(report_closing, job);
    for (const char *at = text; ascii && *at; at++)
        assert_in_range(*at, '\n', '~');
    for (char *line; (line = strsep(&rest, "\n")) && rest; lines++)
        assert_in_range(text_width(line), 0, 80);
    assert_in_range(lines, 10, 40);
    free(text);
}

static void the_summary_fits_whatever_the_job(void **state)
{
    static const uint32_t sizes[] = {2, 100000};
    char taint[1000] = "";

    (void)state;
    while (strlen(taint) + sizeof(HOSTILE) + 8 < sizeof(taint))
        memcpy(strchr(taint, 0), HOSTILE " \xe6\xbc\xa2 ", sizeof(HOSTILE) + 5);
    for (size_t i = 0; i < 4 * COUNT_OF(sizes); i++) {
        struct job *job = made_job(sizes[i / 4], i % 2 ? taint : "");

        job->launch.mode = i % 4 < 2 ? LAUNCH_PROFILE : LAUNCH_STAT;
        job->end_reason = made_text(taint, "");
        for (uint32_t more = 0; more < 30; more++) {
            struct job_counter *counter = JOB_PUSH(job_counter, &job->counters);

            require(counter);
            counter->name = made_text(taint, "");
            counter->status = more % 3;
            counter->value = (struct spread){1e11, 2e11, 3e11, 4e11, 99999};
            made_finding(job, i % 2 ? taint : "");
            warnings_add(&job->warnings, "more", "%s %u", taint, more);
            ranklist_add(&job->missing, 2 * more, 2 * more);
        }
        expect_one_page(job, true);
        expect_one_page(job, false);
        job_destroy(job);
    }
}

static void folded_stacks_keep_sleep_apart(void **state)
{
    struct job *job = made_job(2, "");
    char *text = captured(export_folded, job);

    (void)state;
    assert_string_equal(text, "main;solve 5000000\n"
                              "main;MPI_Send 2000000\n"
                              "main;MPI_Send;[off-cpu] 1000000\n");
    free(text);
    job_destroy(job);
}

/* A recursion of 600 calls, of which the last 300 take next to no time. */
static struct job *deep_job(void)
{
    struct job *job = made_job(1000, "");

    for (uint32_t i = 0; i < 600; i++) {
        struct job_call *call = JOB_PUSH(job_call, &job->calls);

        require(call);
        call->parent = (uint32_t)job->calls.count - 2;
        call->function = MADE_SOLVE;
        call->self = i < 300 || i == 599 ? 1 : 1e-6;
        call->self_off_cpu = call->self / 2;
    }
    return job;
}

/* The events, to be released. Takes the job. */
static json_t *perfetto_events(struct job *job)
{
    char *text = captured(export_perfetto, job);
    json_t *document = json_loads(text, 0, NULL);
    json_t *events = json_incref(json_object_get(document, "traceEvents"));

    json_decref(document);
    free(text);
    job_destroy(job);
    return events;
}

static void perfetto_gets_only_slices_that_it_can_nest(void **state)
{
    json_t *events = perfetto_events(deep_job());
    double begun_us[512];
    size_t depth = 0, deepest = 0;

    (void)state;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const char *phase = json_string_value(json_object_get(event, "ph"));
        double at_us = json_number_value(json_object_get(event, "ts"));

        if (*phase == 'B') {
            require(depth < COUNT_OF(begun_us));
            begun_us[depth++] = at_us;
        } else if (*phase == 'E') {
            require(depth > 0);
            assert_true(at_us >= begun_us[--depth] + 1);
        }
        deepest = depth > deepest ? depth : deepest;
    }
    assert_int_equal(depth, 0);
    assert_int_equal(deepest, COUNT_OF(begun_us));
    json_decref(events);
}

static void perfetto_counters_end_with_their_data(void **state)
{
    struct job *job = made_job(2, "");
    char *text;

    (void)state;
    for (size_t i = 32; i < job->tracks.items[0].bins.count; i++)
        job->tracks.items[0].bins.items[i].cpu_share = NAN;
    text = captured(export_perfetto, job);
    assert_contains(text, "\"ts\":1000000,\"args\":{\"share\":0}");
    assert_contains(text, "\"ts\":4000000,\"args\":{\"bytes\":0}");
    free(text);
    job_destroy(job);
}

static void unknown_time_is_not_drawn_as_compute(void **state)
{
    struct job *job = made_job(2, "");
    struct job_group *group = job->groups.items;
    char *text;

    (void)state;
    group->wall_s = 4;
    group->useful_s = group->mpi_s = group->wait_s = NAN;
    text = captured(report_closing, job);
    assert_contains(text, "rank 0  -----");
    assert_contains(text, "- compute or MPI");
    free(text);
    job_destroy(job);
}

static void the_summary_tells_sleep_from_work(void **state)
{
    struct job *job = made_job(2, "");
    char *text = captured(report_closing, job);

    (void)state;
    assert_null(strstr(text, "asleep"));
    free(text);
    job->functions.items[MADE_SOLVE].self_off_cpu = 3;
    text = captured(report_closing, job);
    assert_contains(text, "solve [asleep]\n");
    free(text);
    job_destroy(job);
}

static void some_ranks_give_no_advice_on_memory(void **state)
{
    struct job *job = made_job(3, "");
    char *text;

    (void)state;
    job->over_ranks.peak_rss_bytes.max = 1e6;
    job->advised_memory_bytes = 64 << 20;
    text = captured(report_closing, job);
    assert_contains(text, "--mem=64M");
    free(text);
    ranklist_add(&job->missing, 1, 1);
    text = captured(report_closing, job);
    assert_contains(text, "2 of 3 ranks");
    assert_contains(text, "peak 1.00 MB per rank\n");
    free(text);
    job_destroy(job);
}

static void the_unmeasured_is_null(void **state)
{
    struct job *job = made_job(2, "");
    char *text = captured(write_json, job);

    (void)state;
    assert_contains(text, "\"cpu_s\":null");
    assert_contains(text, "\"peak_rss_bytes\":null");
    assert_contains(text, "\"serialisation\":null");
    assert_contains(text, "\"exit_code\":null");
    assert_contains(text, "\"wait_s\":0,");
    free(text);
    job_destroy(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hostile_names_stay_text),
        cmocka_unit_test(empty_rows_and_jobs_are_shown),
        cmocka_unit_test(the_summary_fits_whatever_the_job),
        cmocka_unit_test(folded_stacks_keep_sleep_apart),
        cmocka_unit_test(perfetto_gets_only_slices_that_it_can_nest),
        cmocka_unit_test(perfetto_counters_end_with_their_data),
        cmocka_unit_test(unknown_time_is_not_drawn_as_compute),
        cmocka_unit_test(the_summary_tells_sleep_from_work),
        cmocka_unit_test(some_ranks_give_no_advice_on_memory),
        cmocka_unit_test(the_unmeasured_is_null),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
