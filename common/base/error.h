/* error.h - a sentence that explains a failure to the user. */
#ifndef HPCPROF_ERROR_H
#define HPCPROF_ERROR_H

struct error {
    char text[512];
};

/* Write the sentence, without a program name or a newline. 'err' may be NULL.
 * Preserves errno. Returns -1, so that 'return error_set(...)' reads well.
 */
int error_set(struct error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* As error_set, followed by ": " and the text of errno. */
int error_errno(struct error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Put "CONTEXT: " before the sentence that 'err' holds. Returns -1. */
int error_prefix(struct error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
