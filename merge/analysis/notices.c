/* notices.c - the job's warnings, each once, with the ranks concerned. */
#include <stdio.h>

#include "merge/analysis/pass.h"

/* Texts that hold a number or a host's name differ from rank to rank. */
#define TEXTS_PER_CODE 20

/* Only a damaged result has so many codes. */
#define NOTICES_MAX 1024

/* Of a rank's time, for a warning about it. */
#define DEVICE_MIN_SHARE 0.01

struct notice {
    struct warning warning;
    struct ranklist ranks; /* empty if it belongs to no rank */
    size_t place;          /* among the notices of its code */
};

struct notices {
    ARRAY(struct notice) list;
};

/* A code's last notice stands for all of its texts that find no place. */
static struct notice *intern(struct notices *notices,
                             const struct warning *warning)
{
    struct notice *notice;
    size_t place = 0;

    ARRAY_EACH (known, &notices->list) {
        if (strcmp(known->warning.code, warning->code) != 0)
            continue;
        if (known->place == TEXTS_PER_CODE ||
            strcmp(known->warning.text, warning->text) == 0)
            return known;
        place++;
    }
    notice = ARRAY_PUSH(&notices->list);
    if (!notice)
        return NULL;
    notice->place = place;
    if (schema_copy(&warning_schema, &notice->warning, warning) == 0)
        return notice;
    notices->list.count--;
    return NULL;
}

static int note(struct notices *notices, const struct rank *rank,
                const char *code, const char *text)
{
    struct warning warning = {.code = (char *)code, .text = (char *)text};
    struct notice *notice;

    if (!code || !text || notices->list.count == NOTICES_MAX)
        return 0;
    notice = intern(notices, &warning);
    if (!notice)
        return -1;
    return rank ? ranklist_add(&notice->ranks, rank->rank, rank->rank) : 0;
}

static int note_all(struct notices *notices, const struct rank *rank,
                    const struct warnings *warnings)
{
    ARRAY_EACH (warning, &warnings->list)
        if (note(notices, rank, warning->code, warning->text) < 0)
            return -1;
    return 0;
}

static bool waits_for_devices(const struct pass *pass)
{
    ARRAY_EACH (member, &pass->crew.members)
        if (member->role != ROLE_HELPER &&
            member->device_ns / 1e9 > DEVICE_MIN_SHARE * pass_row(pass)->wall_s)
            return true;
    return false;
}

static int notices_add(void *self, struct pass *pass, const struct rank *rank)
{
    int status = note_all(self, rank, &rank->warnings);

    if (pass->span.timing == TIMING_ESTIMATED)
        status |= note(self, rank, "mpi_estimated",
                       "MPI time is estimated from samples, because the calls "
                       "were not intercepted; waiting cannot be told from "
                       "transfer");
    if (pass->span.timing == TIMING_UNKNOWN)
        status |= note(self, rank, "mpi_not_measured",
                       "time in MPI is unknown: no calls were intercepted, and "
                       "too little of the run was sampled to estimate it");
    if (waits_for_devices(pass))
        status |=
            note(self, rank, "device_time",
                 "time on GPUs is not measured; waiting for them is "
                 "labelled " FUNCTION_DEVICE_SYNC " and counts as useful");
    return status;
}

static int warn_of_missing(struct job *job)
{
    size_t count = ranklist_count(&job->missing);
    char ranks[48];

    if (count == 0)
        return 0;
    return warnings_add(&job->warnings, "missing_ranks",
                        "%zu of %u ranks left no data and %s in no figure: %s",
                        count, job->launch.size, count == 1 ? "is" : "are",
                        ranklist_format(&job->missing, ranks, sizeof(ranks)));
}

static int list_notice(const struct notice *notice, struct job *job)
{
    size_t count = ranklist_count(&notice->ranks);
    char where[80] = "";
    char ranks[48];

    if (count > 0 && count < job->ranks.count)
        snprintf(where, sizeof(where), " (%s %s)",
                 count == 1 ? "rank" : "ranks",
                 ranklist_format(&notice->ranks, ranks, sizeof(ranks)));
    if (notice->place == TEXTS_PER_CODE)
        return warnings_add(&job->warnings, notice->warning.code,
                            "only the first %d warnings of the kind %s are "
                            "listed; there are more%s",
                            TEXTS_PER_CODE, notice->warning.code, where);
    return warnings_add(&job->warnings, notice->warning.code, "%s%s",
                        notice->warning.text, where);
}

/* An earlier, partial result said how to gather ranks that have since come. */
static bool is_outdated(const struct notice *notice, const struct job *job)
{
    return job->missing.ranges.count == 0 &&
           strcmp(notice->warning.code, "ranks_not_seen") == 0;
}

/* The summary shows only the first few, which one code must not fill. */
static int list_notices(const struct notices *notices, struct job *job)
{
    for (size_t place = 0; place <= TEXTS_PER_CODE; place++)
        ARRAY_EACH (notice, &notices->list)
            if (notice->place == place && !is_outdated(notice, job) &&
                list_notice(notice, job) < 0)
                return -1;
    return 0;
}

static int notices_finish(void *self, struct pass *pass)
{
    struct notices *notices = self;

    if (warn_of_missing(pass->job) < 0 ||
        note_all(notices, NULL, &pass->input.common->warnings) < 0 ||
        note_all(notices, NULL, pass->input.warnings) < 0)
        return -1;
    return list_notices(notices, pass->job);
}

static void notices_clear(void *self)
{
    struct notices *notices = self;

    ARRAY_EACH (notice, &notices->list) {
        schema_clear(&warning_schema, &notice->warning);
        ranklist_clear(&notice->ranks);
    }
    ARRAY_CLEAR(&notices->list);
}

const struct part notices_part = {.size = sizeof(struct notices),
                                  .add = notices_add,
                                  .finish = notices_finish,
                                  .clear = notices_clear};
