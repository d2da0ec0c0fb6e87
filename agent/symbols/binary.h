/* binary.h - one module's answers to "what is at this address?", remembered. */
#ifndef HPCPROF_BINARY_H
#define HPCPROF_BINARY_H

#include "agent/symbols/debuginfo.h"

struct binary;

/* A module that cannot be read still answers, with "file+0x1234". Returns NULL
 * if memory ran out.
 */
struct binary *binary_create(const struct module *module);
void binary_destroy(struct binary *binary);

/* Why the module could not be read; NULL if it could, or is not a file. */
const char *binary_trouble(const struct binary *binary);

/* At least one position, all of them named. NULL if memory ran out. */
const struct positions *binary_find(struct binary *binary, uint64_t address);

#endif
