/* stranger.c - learning what a process is that hpcprof did not start. */
#include "agent/attach/stranger.h"

#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/shipping/identity.h"
#include "common/shipping/names.h"

#define MOST_WORDS 4096

/* The strings of a file such as "environ", valid until the next call. */
static char **read_words(pid_t pid, const char *file)
{
    static char text[256 << 10];
    static char *words[MOST_WORDS + 1];
    ssize_t length =
        file_read_text(text, sizeof(text), "/proc/%d/%s", pid, file);
    size_t count = 0;

    for (ssize_t at = 0; at < length && count < MOST_WORDS;
         at += (ssize_t)strlen(text + at) + 1)
        words[count++] = text + at;
    words[count] = NULL;
    return words;
}

/* The kernel's name for it has 15 letters at most. */
static void lengthen_name(struct stranger *stranger)
{
    char link[32];
    char path[PATH_MAX] = "";

    snprintf(link, sizeof(link), "/proc/%d/exe", stranger->pid);
    if (strlen(stranger->program) == 15 &&
        readlink(link, path, sizeof(path) - 1) > 0 &&
        strncmp(name_of_path(path), stranger->program, 15) == 0)
        snprintf(stranger->program, sizeof(stranger->program), "%s",
                 name_of_path(path));
}

bool stranger_identify(struct stranger *stranger, pid_t pid)
{
    struct process_stat stat;
    struct identity identity;

    *stranger = (struct stranger){.pid = pid};
    if (!procfs_process(pid, &stat))
        return false;
    snprintf(stranger->program, sizeof(stranger->program), "%s", stat.name);
    lengthen_name(stranger);
    stranger->is_kernel = stat.is_kernel;
    if (!identity_of(&identity, read_words(pid, "environ"), pid))
        return true;
    stranger->rank = identity.rank;
    snprintf(stranger->job, sizeof(stranger->job), "%s", identity.id);
    return true;
}

int stranger_describe(const struct stranger *stranger, struct rank *rank)
{
    char label[200];

    if (stranger->job[0])
        snprintf(label, sizeof(label), "%s job %s rank %u", stranger->program,
                 stranger->job, stranger->rank);
    else if (stranger->pid)
        snprintf(label, sizeof(label), "%s pid %d", stranger->program,
                 stranger->pid);
    else
        snprintf(label, sizeof(label), "%s (several)", stranger->program);
    rank->pid = stranger->pid;
    rank->program = strdup(stranger->program);
    rank->label = strdup(label);
    return rank->program && rank->label ? 0 : -1;
}

int stranger_command(const struct stranger *stranger, struct launch *launch)
{
    const char *fallback[] = {stranger->program, NULL};
    const char **words = (const char **)read_words(stranger->pid, "cmdline");

    for (words = *words ? words : fallback; *words; words++) {
        struct argument *argument = ARRAY_PUSH(&launch->command);

        if (!argument)
            return -1;
        argument->text = strdup(*words);
        if (!argument->text)
            return -1;
    }
    return 0;
}
