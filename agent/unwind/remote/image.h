/* image.h - an ELF file that some process has mapped, opened for its tables. */
#ifndef HPCPROF_UNWIND_IMAGE_H
#define HPCPROF_UNWIND_IMAGE_H

#include "agent/unwind/tables.h"

#define IMAGE_VDSO "[vdso]"

/* A zeroed one stands for a file that could not be read. */
struct image {
    struct segments segments;
    struct tables tables;
    uint64_t entry;
    char build_id[65]; /* hexadecimal; may be empty */

    bool mapped;             /* 'segments.base' is ours to unmap */
    struct index_row *index; /* built here, for a file that has none */
};

/* Read a 64-bit ELF file that is in memory, where it must stay. The bytes are
 * not trusted. Whatever the outcome, image_clear releases the image.
 */
bool image_parse(struct image *image, const void *bytes, size_t size);

/* The same for a file, or for IMAGE_VDSO. */
bool image_open(struct image *image, const char *path);
void image_clear(struct image *image);

/* The ELF address of the code at an offset in the file. */
bool image_address(const struct image *image, uint64_t file_offset,
                   uint64_t *address);

#endif
