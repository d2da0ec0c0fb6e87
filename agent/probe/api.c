/* api.c - what the probe offers to a plugin in the same process. */
#include <errno.h>

#include "agent/probe/crash.h"
#include "agent/probe/flush.h"
#include "agent/probe/sampler.h"

static struct probe_marks *marks(void)
{
    static THREAD_LOCAL struct probe_marks unshared;

    return thread_self && thread_self->row ? &thread_self->row->marks
                                           : &unshared;
}

static void settle(uint32_t flags)
{
    sampler_settle(thread_self, flags);
}

static uint64_t find_place(uint64_t pc)
{
    struct thread *thread = thread_self;
    struct module_view view;
    uint64_t place;

    if (!thread_enter(thread))
        return modules_find(pc, &view) ? PLACE(view.id, pc - view.bias) : 0;
    place = stack_place(&thread->reader, pc);
    thread_leave(thread);
    return place;
}

static uint32_t locate(const void *code, uint64_t *elf_address)
{
    int saved = errno;
    uint64_t place = find_place((uint64_t)code);

    errno = saved;
    *elf_address = place & PLACE_ADDRESS_MASK;
    return place >> PLACE_ADDRESS_BITS;
}

static void record_last_stack(struct thread *thread)
{
    struct registers regs;
    ucontext_t context;

    if (getcontext(&context) < 0)
        return;
    registers_from_context(&regs, &context);
    thread->row->last_node = stack_node(&thread->reader, &regs);
    thread->row->last_ns = clock_now_ns();
    thread->row->flushed = 1;
}

static void flush(void)
{
    struct thread *thread = thread_self;
    int saved = errno;

    if (thread && thread->row && thread_enter(thread)) {
        record_last_stack(thread);
        thread_leave(thread);
    }
    crash_confirm();
    flush_now();
    errno = saved;
}

EXPORTED const struct probe_api *hpcprof_probe_api(void)
{
    static struct probe_api api = {.abi = PROBE_API_ABI,
                                   .map = probe_map,
                                   .marks = marks,
                                   .settle = settle,
                                   .locate = locate,
                                   .flush = flush};

    if (!probe_start())
        return NULL;
    api.region = probe.region;
    return &api;
}
