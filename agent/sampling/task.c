/* task.c - one thread of another process, as /proc shows it. */
#include "agent/sampling/task.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/codec/schema.h"

/* In the stat file, after the name: the fields before the user time. */
#define STAT_FIELDS_BEFORE_TIMES 11

void task_open(struct task *task, pid_t pid, pid_t tid, bool keep_open)
{
    *task = (struct task){.pid = pid,
                          .tid = tid,
                          .clocks_fd = -1,
                          .place_fd = -1,
                          .keeps_open = keep_open};
}

static void close_file(int *fd)
{
    int saved = errno;

    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

void task_close(struct task *task)
{
    close_file(&task->clocks_fd);
    close_file(&task->place_fd);
}

static bool read_file(const struct task *task, int *fd, const char *name,
                      char *text, size_t size)
{
    ssize_t length;

    if (*fd < 0) {
        snprintf(text, size, "/proc/%d/task/%d/%s", task->pid, task->tid, name);
        *fd = open(text, O_RDONLY | O_CLOEXEC);
    }
    if (*fd < 0)
        return false;
    length = pread(*fd, text, size - 1, 0);
    if (length < 0 || !task->keeps_open)
        close_file(fd);
    text[length < 0 ? 0 : length] = '\0';
    return length >= 0;
}

/* For kernels without scheduler statistics. */
static bool read_coarse_clocks(const struct task *task,
                               struct task_clocks *clocks)
{
    char text[1024];
    uint64_t ticks;
    char *at;

    if (file_read_text(text, sizeof(text), "/proc/%d/task/%d/stat", task->pid,
                       task->tid) < 0)
        return false;
    at = strrchr(text, ')');
    for (int i = 0; at && i <= STAT_FIELDS_BEFORE_TIMES; i++)
        at = strchr(at + 1, ' ');
    if (!at)
        return false;
    ticks = strtoull(at, &at, 10);
    ticks += strtoull(at, NULL, 10);
    *clocks = (struct task_clocks){.cpu_ns = (int64_t)ticks *
                                             (NS_PER_S / sysconf(_SC_CLK_TCK)),
                                   .runqueue_ns = UNMEASURED};
    return true;
}

bool task_read_clocks(struct task *task, struct task_clocks *clocks)
{
    char text[128];
    char *at = text;

    if (!read_file(task, &task->clocks_fd, "schedstat", text, sizeof(text)))
        return errno == ENOENT && read_coarse_clocks(task, clocks);
    clocks->cpu_ns = strtoll(at, &at, 10);
    clocks->runqueue_ns = strtoll(at, &at, 10);
    clocks->turns = strtoull(at, &at, 10);
    return clocks->turns > 0 || read_coarse_clocks(task, clocks);
}

/* The line reads "running", or else a call's number, its six arguments, the
 * stack pointer and the pc. Outside a call, as in a page fault, the number is
 * -1 and there are no arguments.
 */
enum task_state task_read_state(struct task *task, struct registers *regs)
{
    uint64_t values[8];
    char text[256];
    char *at = text;
    long call;

    if (!read_file(task, &task->place_fd, "syscall", text, sizeof(text)))
        return errno == ESRCH ? TASK_ENDED : TASK_HIDDEN;
    call = strtol(at, &at, 10);
    if (at == text || call == SYS_exit || call == SYS_exit_group)
        return TASK_RUNNING;
    if (call == SYS_execve)
        return TASK_LOADING;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = strtoull(at, &at, 16);
    if (call >= 0)
        registers_from_sleep(regs, values[6], values[7], values);
    else
        registers_from_sleep(regs, values[0], values[1], NULL);
    return regs->values[REGISTER_SP] ? TASK_ASLEEP : TASK_ENDED;
}

void task_read_name(pid_t pid, pid_t tid, char name[16])
{
    char text[17];

    if (file_read_text(text, sizeof(text), "/proc/%d/task/%d/comm", pid, tid) <=
        0)
        return;
    text[strcspn(text, "\n")] = '\0';
    snprintf(name, 16, "%s", text);
}
