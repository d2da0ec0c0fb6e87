/* ending.h - how a rank ended. */
#ifndef HPCPROF_MODEL_ENDING_H
#define HPCPROF_MODEL_ENDING_H

#include "common/codec/schema.h"

enum ending_state {
    ENDING_UNSEEN, /* still running at the last observation */
    ENDING_EXITED,
    ENDING_SIGNALED,
};

struct ending {
    uint32_t state; /* enum ending_state */
    int32_t exit_code;
    int32_t signal;

    /* A fatal signal that the application raised itself, such as SIGSEGV. */
    int32_t crash_signal;
    uint32_t crash_path;
    int64_t crash_ns;
    bool stack_overflow;

    /* The first request to end (SIGTERM, SIGINT) that came from outside. */
    int32_t told_signal;
    int64_t told_ns;

    bool cut_off; /* UNSEEN because it was killed together with hpcprof */
    bool oom_killed;
    int64_t memory_limit_bytes; /* may be UNMEASURED */
};

extern const struct schema ending_schema;

#endif
