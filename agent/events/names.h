/* names.h - the catalogues in which an event's name is looked up. */
#ifndef HPCPROF_EVENTS_NAMES_H
#define HPCPROF_EVENTS_NAMES_H

#include "agent/events/events.h"

/* 'description' may be NULL. */
typedef void (*name_visitor)(const char *name, const char *description,
                             void *context);

struct catalogue {
    const char *title;

    /* Give 'event' the encoding of 'name', or its lack, if it is known. */
    bool (*find)(const char *name, struct event *event);

    /* Visit the names that this node has. */
    void (*each)(name_visitor visit, void *context);
};

extern const struct catalogue catalogue_generic;     /* perf's own, and rNNN */
extern const struct catalogue catalogue_pmu;         /* those in sysfs */
extern const struct catalogue catalogue_tracepoints; /* SYSTEM:NAME */
extern const struct catalogue catalogue_pfm;         /* libpfm4's */

/* Whether libpfm4 was there for the build, and is there now. */
bool pfm_available(void);

/* Whether the kernel's list of tracepoints can be read. */
bool tracepoints_visible(void);

/* Give 'event' the type of the PMU of this name, if there is one. */
bool pmu_select(const char *pmu, struct event *event);

/* Apply "TERM[=VALUE],...", which is cut up. 'pmu' may be NULL, and then only
 * the terms that every event has are known.
 */
int pmu_apply_terms(const char *pmu, char *terms, struct event *event,
                    struct error *err);

/* Where PMUs are described; tests point it at a recorded machine. */
extern const char *pmu_directory;

#endif
