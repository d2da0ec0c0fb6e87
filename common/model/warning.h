/* warning.h - what went wrong or is missing, for the report to say once. */
#ifndef HPCPROF_WARNING_H
#define HPCPROF_WARNING_H

#include "common/codec/schema.h"

struct warning {
    char *code; /* lower_case, and kept for good once released */
    /* Names the cause and the cure. It names no rank, so that the ranks'
     * warnings are equal and fold into one.
     */
    char *text;
};

struct warnings {
    ARRAY(struct warning) list;
};

extern const struct schema warning_schema;
extern const struct schema warnings_schema;

/* Add a warning unless an equal one is there. -1 if memory ran out. */
int warnings_add(struct warnings *warnings, const char *code,
                 const char *format, ...) __attribute__((format(printf, 3, 4)));
int warnings_add_all(struct warnings *warnings, const struct warnings *from);
bool warnings_has(const struct warnings *warnings, const char *code);
void warnings_clear(struct warnings *warnings);

#endif
