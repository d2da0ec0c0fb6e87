/* outcome.h - how the job ended, and which rank failed first. */
#ifndef HPCPROF_FINDINGS_OUTCOME_H
#define HPCPROF_FINDINGS_OUTCOME_H

#include "merge/analysis/findings/inquiry.h"

enum fate {
    FATE_FINISHED,
    FATE_UNSEEN, /* it still runs, or vanished with its launcher */
    FATE_TOLD,   /* it ended after a request from outside */
    FATE_KILLED, /* by a SIGKILL that nothing announced */
    /* The rest are the rank's own failures. */
    FATE_EXIT,
    FATE_NO_FINALIZE,
    FATE_SIGNAL,
    FATE_OOM,
    FATE_ABORT,
    FATE_CRASH,
};

struct outcome {
    const struct facts *first; /* the first to fail or be ended, or NULL */
    enum fate fate;            /* that rank's */
    struct ranklist ranks;     /* all that met the same fate in the same way */
    bool failed;               /* the job ended by a fault of its own */
    bool time_limit;
    double aftermath_s;   /* from the failure until the last rank ended */
    struct phrase reason; /* a clause */
};

enum fate fate_of(const struct facts *facts);

/* Where the rank was when it met its fate; 0 if unknown. */
uint32_t fate_path(const struct inquiry *inquiry, const struct facts *facts);

/* Also sets job.end_reason. The caller clears outcome.ranks. */
void outcome_judge(struct inquiry *inquiry, struct outcome *outcome);

#endif
