/* ending.c - the stored form of a rank's end. */
#include "common/model/ending.h"

#define SELF struct ending
const struct schema ending_schema = SCHEMA(
    FIELD(U32, state), FIELD(I32, exit_code), FIELD(I32, signal),
    FIELD(I32, crash_signal), FIELD(PATH, crash_path), FIELD(MEASURE, crash_ns),
    FIELD(BOOL, stack_overflow), FIELD(I32, told_signal),
    FIELD(MEASURE, told_ns), FIELD(BOOL, cut_off), FIELD(BOOL, oom_killed),
    FIELD(MEASURE, memory_limit_bytes));
#undef SELF
