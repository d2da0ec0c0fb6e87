/* mistakes.c - command lines that parse, but cannot be what was meant. */
#include "launcher/mistakes.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "common/shipping/identity.h"
#include "common/shipping/names.h"
#include "launcher/program.h"

#define PLAIN                                                                  \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_"

struct line {
    char text[380];
    size_t length;
};

static void put(struct line *line, const char *text, size_t length)
{
    for (size_t i = 0; i < length && line->length + 1 < sizeof(line->text); i++)
        line->text[line->length++] = text[i];
}

/* Quoted, so that the line can be pasted into a shell. */
static void put_word(struct line *line, const char *word)
{
    bool plain = word[0] && !word[strspn(word, PLAIN)];

    put(line, " '", plain ? 1 : 2);
    for (const char *c = word; *c; c++)
        put(line, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
    put(line, "'", plain ? 0 : 1);
}

static bool is_listed(const char *word, const char *list)
{
    size_t length = strlen(word);

    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if (at > list && at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* Launchers have too many options to know them all, so a word that follows one
 * is its value unless it is an executable and the option is not known to take
 * one. Returns the index of the application among the words.
 */
static size_t find_application(const char *const *words)
{
    static const char valued[] =
        " -n -np -N -c -p -t -A -J -o -e -w -x -H -f -q -C -D -host --host "
        "-hosts -hostfile --hostfile -wdir --wdir -ppn --map-by --bind-to "
        "-map-by -bind-to --partition --account --job-name --qos --output ";
    static const char twice_valued[] =
        " -mca --mca --gmca --prtemca -genv -env ";
    char path[PATH_MAX];
    size_t guess = 0;
    size_t i = strcmp(name_of_path(words[0]), "flux") == 0 && words[1] ? 2 : 1;

    for (size_t values = 0; words[i]; i++) {
        bool follows_option = words[i - 1][0] == '-' &&
                              !strchr(words[i - 1], '=') &&
                              !strpbrk(words[i - 1], "0123456789");

        if (values > 0)
            values--;
        else if (is_listed(words[i], twice_valued))
            values = 2;
        else if (words[i][0] == '-')
            values = is_listed(words[i], valued);
        else if (!follows_option || program_find(words[i], path) == 0)
            return i;
        else if (!guess || strchr(words[i], '/'))
            guess = i;
    }
    return guess ? guess : i;
}

static int correct_order(const struct options *options, char *const *argv,
                         struct error *err)
{
    const char *const *words = options->operands.list.items;
    const char *name = name_of_path(words[0]);
    size_t application = find_application(words);
    struct line line = {0};

    if (is_listed(name, " sbatch qsub bsub "))
        return error_set(err,
                         "this would profile %s, not your job; put "
                         "'srun " HPCPROF_COMMAND " ./app' or the like into "
                         "the batch script (--allow-launcher forces the run)",
                         name);
    for (size_t i = 0; i < application; i++)
        put_word(&line, words[i]);
    if (strcmp(name, "torchrun") == 0)
        put_word(&line, "--no-python");
    put_word(&line, HPCPROF_COMMAND);
    for (char *const *own = argv + 1; *own != words[0]; own++)
        if (strcmp(*own, "--") != 0)
            put_word(&line, *own);
    if (strcmp(name, "torchrun") == 0)
        put_word(&line, "python3");
    if (!words[application])
        put_word(&line, "PROGRAM");
    for (size_t i = application; words[i]; i++)
        put_word(&line, words[i]);
    return error_set(err,
                     "this would profile %s, not your program "
                     "(--allow-launcher forces that); run:%s",
                     name, line.text);
}

bool mistakes_hint(char *const *argv, struct error *err)
{
    for (char *const *word = argv + 1; *word; word++)
        if (fnmatch("*.hpcstruct", *word, 0) == 0 ||
            fnmatch("*hpctoolkit-*measurements*", *word, 0) == 0) {
            error_set(err,
                      "%s is for HPCToolkit's hpcprof, which is another "
                      "program of the same name; put HPCToolkit first in PATH",
                      *word);
            return true;
        }
    return false;
}

static bool is_directory(const char *word)
{
    char path[PATH_MAX];
    struct stat status;

    return stat(word, &status) == 0 && S_ISDIR(status.st_mode) &&
           program_find(word, path) < 0;
}

int mistakes_check(const struct options *options, char *const *argv,
                   struct error *err)
{
    const char *program;

    if (options->operands.list.count == 0)
        return error_set(err,
                         "no program to run; try 'mpirun -n 4 " HPCPROF_COMMAND
                         " ./app', or see --help");
    program = options->operands.list.items[0];
    if (is_launcher(program) && !options->allow_launcher)
        return correct_order(options, argv, err);
    if (options->duration_s > 0)
        return error_set(err, "--duration goes with -p or -a only");
    if (strstr(program, "hpctoolkit-") && is_directory(program) &&
        mistakes_hint(argv, err))
        return -1;
    return 0;
}
