/* gate.h - the tests of --fail-if, such as "parallel<0.8" and "wall>+5%". */
#ifndef HPCPROF_GATE_H
#define HPCPROF_GATE_H

#include "merge/analysis/diff/measure.h"

enum gate_subject {
    GATE_VALUE,
    GATE_CHANGE,          /* the later value less the earlier */
    GATE_RELATIVE_CHANGE, /* the same, as a share of the earlier */
};

struct gate {
    enum measure measure;
    enum gate_subject subject;
    bool above;
    bool or_equal;
    double limit;
};

/* Read MEASURE, one of < <= > >=, and a number with an optional unit. A sign
 * makes it a change, which only 'comparing' allows. Touches nothing else.
 */
int gate_parse(struct gate *gate, const char *text, bool comparing,
               struct error *err);

/* The figure that the gate tests; NAN if it was not measured. 'before' is
 * needed only for a change.
 */
double gate_figure(const struct gate *gate, const struct job *before,
                   const struct job *after);

/* Whether it tests a change in time, and one of the runs did not finish. */
bool gate_is_cut_short(const struct gate *gate, const struct job *before,
                       const struct job *after);

bool gate_holds(const struct gate *gate, double figure);

#endif
