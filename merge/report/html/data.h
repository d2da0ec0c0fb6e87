/* data.h - the parts of the page's data, which page/data.d.ts describes.
 *
 * Each has a bounded size, whatever the job's. They return a new value, or
 * NULL if memory ran out.
 */
#ifndef HPCPROF_REPORT_HTML_DATA_H
#define HPCPROF_REPORT_HTML_DATA_H

#include "merge/report/export/json_stream.h"

json_t *data_of_tables(const struct job *job);
json_t *data_of_flame(const struct job *job);
json_t *data_of_timeline(const struct job *job);
json_t *data_of_matrix(const struct job *job);

/* Any text, cleaned, and shortened as a name if it exceeds 'width'. */
json_t *data_of_text(const char *text, size_t width);

#define DATA_NAME_WIDTH 160
#define DATA_RANKS_WIDTH 60

#endif
