/* main.c - hpcprof-merge: the merger at a job's end, and the commands that read
 * results.
 */
#include <signal.h>
#include <unistd.h>

#include "common/base/file.h"
#include "merge/analysis/tally.h"
#include "merge/directory.h"
#include "merge/fold.h"
#include "merge/report/report.h"
#include "merge/report/terminal/terminal.h"

#define EXIT_TROUBLE 2

static int complain(const struct error *err)
{
    fprintf(stderr, HPCPROF_COMMAND ": %s\n", err->text);
    return EXIT_TROUBLE;
}

static int store_view(const struct job *job, const char *name,
                      int (*view)(const struct job *job, FILE *out))
{
    char path[PATH_MAX];
    struct draft draft;
    struct error err;

    if (directory_join(job->directory, name, path, &err) < 0 ||
        draft_open(&draft, path, &err) < 0)
        return complain(&err);
    if (view(job, draft.stream) < 0 && !ferror(draft.stream)) {
        draft_discard(&draft);
        error_set(&err, "out of memory writing %s", path);
        return complain(&err);
    }
    return draft_commit(&draft, &err) < 0 ? complain(&err) : 0;
}

/* The summary comes first: a deadline may end this program at any time. */
static int fold_and_show(const struct fold_request *request,
                         int (*show)(const struct job *job, FILE *out),
                         FILE *out)
{
    struct error err;
    struct job *job = fold(request, &err);
    int status;

    progress_end();

    if (!job)
        return complain(&err);
    status = show(job, out) < 0 || fflush(out) != 0 ? EXIT_TROUBLE : 0;
    if (job->directory)
        status |= store_view(job, RESULT_TEXT, report_closing) |
                  store_view(job, RESULT_HTML, report_html);
    else
        status = EXIT_TROUBLE;
    job_destroy(job);
    /* The launcher only asks whether the job got its summary. */
    return request->closing ? 0 : status;
}

/* As short as the user would type it. */
static const char *from_here(const char *directory)
{
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof(here)) ? strlen(here) : 0;

    if (length > 0 && strncmp(directory, here, length) == 0 &&
        directory[length] == '/' && directory[length + 1])
        directory += length + 1;
    while (strncmp(directory, "./", 2) == 0 && directory[2])
        directory += 2;
    return directory;
}

/* --closing [--quiet] [--stdin] [DIR], which the launcher runs. */
static int close_job(int argc, char **argv)
{
    static char buffer[1 << 16];
    const char *directory = NULL;
    struct fold_request request = {.directories = &directory, .closing = true};
    bool quiet = false;

    for (int i = 2; i < argc; i++)
        if (strcmp(argv[i], "--quiet") == 0)
            quiet = true;
        else if (strcmp(argv[i], "--stdin") == 0)
            request.blocks = stdin;
        else
            directory = from_here(argv[i]);
    request.count = directory != NULL;
    /* In one piece, so that the launcher cannot mix other output into it. */
    setvbuf(stderr, buffer, _IOFBF, sizeof(buffer));
    signal(SIGPIPE, SIG_IGN);
    return fold_and_show(&request, quiet ? report_warnings : report_closing,
                         stderr);
}

/* Each launch among the directories goes into the first that has part of it. */
static int merge_launches(const char **directories, size_t count)
{
    int status = 0;

    while (count > 0) {
        struct fold_request request = {
            .directories = directories, .count = 1, .progress = progress_show};

        for (size_t i = 1; i < count; i++)
            if (fold_is_same_launch(directories[0], directories[i])) {
                const char *joined = directories[i];

                directories[i] = directories[request.count];
                directories[request.count++] = joined;
            }
        status |= fold_and_show(&request, report_closing, stdout);
        directories += request.count;
        count -= request.count;
        if (count > 0)
            putchar('\n');
    }
    return status;
}

static int merge_command(const struct options *options)
{
    size_t count = options->operands.list.count;
    const char **directories = calloc(count + 1, sizeof(*directories));
    char(*paths)[PATH_MAX] = calloc(count + 1, PATH_MAX);
    struct error err = {.text = "out of memory"};
    int status = directories && paths ? 0 : -1;

    if (count == 0)
        status = error_set(&err, "name the result to merge: " HPCPROF_COMMAND
                                 " merge DIR");
    for (size_t i = 0; status == 0 && i < count; i++) {
        status =
            directory_resolve(options->operands.list.items[i], paths[i], &err);
        directories[i] = paths[i];
    }
    status = status < 0 ? complain(&err) : merge_launches(directories, count);
    free(directories);
    free(paths);
    return status;
}

static int dispatch(const struct options *options)
{
    struct error err = {.text = "this part is started by " HPCPROF_COMMAND
                                ", for report, diff and merge"};

    if (options->help) {
        options_help(options->command, stdout);
        return 0;
    }
    switch (options->command) {
    case COMMAND_REPORT:
        return report_command(options);
    case COMMAND_DIFF:
        return diff_command(options);
    case COMMAND_MERGE:
        return merge_command(options);
    default:
        return complain(&err);
    }
}

int main(int argc, char **argv)
{
    struct options options;
    struct error err;
    int status;

    /* Past 'ulimit -f' a write should fail like any other. */
    signal(SIGXFSZ, SIG_IGN);
    if (argc > 1 && strcmp(argv[1], "--closing") == 0)
        return close_job(argc, argv);
    status = options_parse(&options, argc, argv, &err) < 0 ? complain(&err)
                                                           : dispatch(&options);
    options_clear(&options);
    return status;
}
