/* faulty.c - plugins that go wrong. The file's name chooses which one loads. */
#include <stdio.h>

#include "common/plugin/hpcprof_plugin.h"

static void *refuse(struct hpcprof_call *call)
{
    snprintf(call->why, sizeof(call->why), "the device is busy");
    return NULL;
}

static int fail_later(void *state, struct hpcprof_call *call)
{
    static int calls;

    (void)state;
    call->total(call, "calls", "count", calls);
    snprintf(call->why, sizeof(call->why), "the device went away");
    return calls++ > 0 ? -1 : 0;
}

static int crash(void *state, struct hpcprof_call *call)
{
    (void)call;
    return *(volatile int *)state;
}

const struct hpcprof_plugin hpcprof_plugin_wild = {
    .abi = HPCPROF_PLUGIN_ABI,
    .scope = HPCPROF_SCOPE_RANK,
    .name = "wild",
    .read = crash,
};

const struct hpcprof_plugin hpcprof_plugin_newer = {
    .abi = HPCPROF_PLUGIN_ABI + 1,
};

const struct hpcprof_plugin hpcprof_plugin_busy = {
    .abi = HPCPROF_PLUGIN_ABI,
    .scope = HPCPROF_SCOPE_NODE,
    .name = "busy",
    .create = refuse,
    .read = fail_later,
};

const struct hpcprof_plugin hpcprof_plugin_flaky = {
    .abi = HPCPROF_PLUGIN_ABI,
    .scope = HPCPROF_SCOPE_RANK,
    .name = "flaky",
    .read = fail_later,
};
