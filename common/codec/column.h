/* column.h - a column of integers packed into one msgpack bin.
 *
 * msgpack-c builds an object for every value, even for those that a reader
 * skips, and that was most of the cost of merging a large job. Each value is
 * taken as a signed 64-bit number, zigzag-coded and written as LEB128.
 */
#ifndef HPCPROF_COLUMN_H
#define HPCPROF_COLUMN_H

#include "common/codec/schema.h"

#define COLUMN_MAX_VALUE_BYTES 10

bool column_packs(const struct field *field);

/* Returns the number of bytes written. */
size_t column_pack(const struct schema *schema, const struct field *field,
                   const struct array *rows, uint8_t *to);

/* The number of values in a packed column. */
size_t column_length(const uint8_t *data, size_t size);

/* Fill the field of column_length() rows. False if a value does not fit. */
bool column_unpack(const struct schema *schema, const struct field *field,
                   struct array *rows, const uint8_t *data);

#endif
