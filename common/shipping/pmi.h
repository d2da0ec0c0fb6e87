/* pmi.h - the few PMI-1 questions that Hydra answers without an "init". */
#ifndef HPCPROF_PMI_H
#define HPCPROF_PMI_H

#include <stddef.h>

#define PMI_VALUE_BYTES 256

/* Send "cmd=COMMAND", and read from the whole reply the value of 'key'. */
int pmi_ask(int fd, const char *command, const char *key,
            char value[PMI_VALUE_BYTES]);

/* Find 'key' in a reply of "KEY=VALUE" words, which need not be a string.
 * Fails if the value is absent, empty or too long, or the reply's rc is not 0.
 */
int pmi_parse(const char *reply, size_t size, const char *key,
              char value[PMI_VALUE_BYTES]);

#endif
