/* codec.h - described structs to and from msgpack.
 *
 * A struct is a map from field names to values. An array of structs is a map
 * from field names to equally long columns: arrays of values, or packed
 * integers (see column.h). Defaults are left out.
 */
#ifndef HPCPROF_CODEC_H
#define HPCPROF_CODEC_H

#include "common/base/bytes.h"
#include "common/base/error.h"
#include "common/codec/schema.h"

/* The most memory that one decoded object may take. */
#define CODEC_MAX_DECODED_BYTES ((size_t)1 << 30)

/* Append the encoding of 'object' to 'out'. -1 if memory ran out. */
int codec_encode(const struct schema *schema, const void *object,
                 struct bytes *out);

/* Decode into the uninitialised 'object', which the caller then clears with
 * schema_clear. On failure it has its defaults. Indices are not checked.
 */
int codec_decode(const struct schema *schema, void *object, const void *data,
                 size_t size, struct error *err);

#endif
