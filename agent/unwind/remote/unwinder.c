/* unwinder.c - call paths of other processes, live or from copied stacks. */
#include "agent/unwind/remote/unwinder.h"

#include <errno.h>
#include <sys/uio.h>

#include "agent/unwind/remote/fallback.h"
#include "agent/unwind/remote/mappings.h"
#include "agent/unwind/walker.h"

/* Divides every page size, so a window is readable as a whole or not at all. */
#define WINDOW_BYTES 4096

struct process {
    UT_hash_handle hh;
    pid_t pid;
    struct mappings mappings;
};

struct unwinder {
    struct space space; /* first, so that its functions find the rest */
    struct files files;
    struct process *processes;

    /* The walk in progress. */
    struct process *process;
    pid_t tid;
    struct span stack; /* the copy, or the window last read */
    bool live;
    bool missed; /* a frame lay outside all known mappings */
    uint8_t window[WINDOW_BYTES];

    struct cache cache;
    struct walker walker;
};

/* An ended thread has no memory, be it this one or the process's first. */
static bool read_live(const struct unwinder *self, uint64_t address,
                      void *bytes, size_t size)
{
    struct iovec here = {.iov_base = bytes, .iov_len = size};
    struct iovec there = {.iov_base = (void *)address, .iov_len = size};
    ssize_t count = process_vm_readv(self->tid, &here, 1, &there, 1, 0);

    if (count < 0 && errno == ESRCH)
        count = process_vm_readv(self->process->pid, &here, 1, &there, 1, 0);
    return count == (ssize_t)size;
}

static bool span_read(const struct span *span, uint64_t address, void *bytes,
                      size_t size)
{
    uint64_t offset = address - span->address;

    if (offset >= span->size || size > span->size - offset)
        return false;
    memcpy(bytes, span->bytes + offset, size);
    return true;
}

static bool read_word(struct space *space, uint64_t address, uint64_t *word)
{
    struct unwinder *self = (struct unwinder *)space;
    struct span *stack = &self->stack;

    if (self->live && address - stack->address >= stack->size) {
        stack->address = address - address % WINDOW_BYTES;
        stack->size =
            read_live(self, stack->address, self->window, WINDOW_BYTES)
                ? WINDOW_BYTES
                : 0;
    }
    return span_read(stack, address, word, sizeof(*word));
}

/* Where a file cannot be read, offsets in it stand for its addresses. */
static const struct file *locate(struct unwinder *self, uint64_t pc,
                                 uint64_t *address)
{
    const struct mapping *mapping = mappings_find(&self->process->mappings, pc);

    if (!mapping || !mapping->file)
        return NULL;
    *address = pc - mapping->start + mapping->offset;
    image_address(files_image(mapping, self->process->pid), *address, address);
    return mapping->file;
}

static bool read_code(struct space *space, uint64_t pc, void *bytes,
                      size_t size)
{
    struct unwinder *self = (struct unwinder *)space;
    uint64_t address = 0;
    const struct file *file = locate(self, pc, &address);
    struct span segment = {0};

    if (file)
        segment = segments_find(&file->image.segments, address);
    return span_read(&segment, address, bytes, size) ||
           read_live(self, pc, bytes, size);
}

static bool is_code(struct space *space, uint64_t address)
{
    const struct process *process = ((struct unwinder *)space)->process;

    return mappings_find(&process->mappings, address) != NULL;
}

static bool find(struct space *space, uint64_t pc, struct loaded *loaded)
{
    struct unwinder *self = (struct unwinder *)space;
    uint64_t address = 0;
    const struct file *file = locate(self, pc, &address);

    if (!file) {
        self->missed |= !is_code(space, pc);
        return false;
    }
    *loaded = (struct loaded){.id = file->id,
                              .bias = pc - address,
                              .entry = file->image.entry,
                              .tables = &file->image.tables};
    return true;
}

struct unwinder *unwinder_create(void)
{
    struct unwinder *self = calloc(1, sizeof(*self));

    if (!self)
        return NULL;
    self->space = (struct space){.find = find,
                                 .read_word = read_word,
                                 .read_code = read_code,
                                 .is_code = is_code,
                                 .step_otherwise = fallback_step};
    self->walker.space = &self->space;
    self->walker.cache = &self->cache;
    return self;
}

static void process_destroy(struct process *process)
{
    ARRAY_CLEAR(&process->mappings.list);
    free(process);
}

void unwinder_destroy(struct unwinder *self)
{
    if (!self)
        return;
    MAP_DESTROY(self->processes, process_destroy);
    files_clear(&self->files);
    free(self);
}

static struct process *get_process(struct unwinder *self, pid_t pid)
{
    struct process *process;

    HASH_FIND_INT(self->processes, &pid, process);
    if (process || !(process = calloc(1, sizeof(*process))))
        return process;
    process->pid = pid;
    HASH_ADD_INT(self->processes, pid, process);
    if (MAP_HOLDS(process))
        return process;
    free(process);
    return NULL;
}

static bool walk(struct unwinder *self, const struct registers *regs,
                 const struct stack_copy *copy)
{
    self->live = !copy;
    self->missed = false;
    self->stack = (struct span){.bytes = copy ? copy->bytes : self->window,
                                .size = copy ? copy->size : 0,
                                .address = regs->values[REGISTER_SP]};
    return walker_walk(&self->walker, regs);
}

static bool refresh(struct unwinder *self)
{
    return mappings_refresh(&self->process->mappings, self->process->pid,
                            self->tid, &self->files);
}

static uint32_t add_frames(struct unwinder *self, uint32_t path,
                           struct calltree *tree)
{
    uint32_t module = 0;
    uint32_t id = 0;

    for (unsigned i = self->walker.depth; i-- > 0;) {
        const struct place *place = &self->walker.frames[i];
        const struct file *file =
            place->module ? self->files.list.items[place->module - 1] : NULL;

        if (file && file->is_probe)
            continue;
        if (file && file->id != id) {
            const char *build_id = file->image.build_id;

            id = place->module;
            module = calltree_module(tree, file->path,
                                     build_id[0] ? build_id : NULL);
        }
        path = calltree_call_address(tree, path, place->module ? module : 0,
                                     place->address);
    }
    return path;
}

uint32_t unwinder_path(struct unwinder *self, pid_t pid, pid_t tid,
                       const struct registers *regs,
                       const struct stack_copy *copy, struct calltree *tree)
{
    bool complete;

    self->process = get_process(self, pid);
    if (!self->process)
        return 0;
    self->tid = tid;
    /* A library may have taken another's place. Whoever copies stacks hears of
     * that from the kernel, in step with the samples.
     */
    if (!copy && mappings_are_old(&self->process->mappings))
        refresh(self);
    complete = walk(self, regs, copy);
    if (self->missed && refresh(self))
        complete = walk(self, regs, copy);
    return add_frames(
        self, complete ? 0 : calltree_call_name(tree, 0, 0, FUNCTION_TRUNCATED),
        tree);
}

int unwinder_map(struct unwinder *self, pid_t pid, uint64_t start,
                 uint64_t size, uint64_t file_offset, const char *path)
{
    struct process *process = get_process(self, pid);
    struct mapping mapping = {
        .start = start, .end = start + size, .offset = file_offset};

    if (!process || (files_is_name(path) &&
                     !(mapping.file = files_intern(&self->files, path))))
        return -1;
    return mappings_add(&process->mappings, &mapping);
}

int unwinder_fork(struct unwinder *self, pid_t parent, pid_t child)
{
    struct process *from;
    struct process *to;

    if (parent == child)
        return 0;
    unwinder_forget(self, child);
    from = get_process(self, parent);
    to = get_process(self, child);
    if (!from || !to)
        return -1;
    ARRAY_EACH (mapping, &from->mappings.list)
        if (mappings_add(&to->mappings, mapping) < 0)
            return -1;
    return 0;
}

void unwinder_forget(struct unwinder *self, pid_t pid)
{
    struct process *process;

    HASH_FIND_INT(self->processes, &pid, process);
    if (!process)
        return;
    HASH_DEL(self->processes, process);
    process_destroy(process);
}
