/* export.h - the formats that programs read.
 *
 * Those that return a status fail for lack of memory or on a failed write.
 */
#ifndef HPCPROF_REPORT_EXPORT_H
#define HPCPROF_REPORT_EXPORT_H

#include "merge/report/export/json_stream.h"

/* The report of docs/report.schema.json. The rows of 'view', unless it is
 * NULL, are added under the key "view".
 */
void export_report(struct json_stream *stream, const struct job *job,
                   const struct table *view);

/* Parts of that report which other documents share. */
json_t *json_of_job(const struct job *job);
json_t *json_of_efficiency(const struct efficiency *efficiency);

int export_csv(const struct table *table, FILE *out);

int export_folded(const struct job *job, FILE *out);
int export_speedscope(const struct job *job, FILE *out);
int export_perfetto(const struct job *job, FILE *out);
int export_hatchet(const struct job *job, FILE *out);

#endif
