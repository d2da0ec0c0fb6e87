/* image.h - a module's ELF file, and its separate debug file if it has one. */
#ifndef HPCPROF_IMAGE_H
#define HPCPROF_IMAGE_H

#include <gelf.h>

#include "common/model/calltree.h"

#define MODULE_VDSO "[vdso]"

struct image {
    Elf *elf;
    Elf *debug; /* may be NULL */
    void *copy; /* of the vdso */
};

/* Fails if the file is gone or is no longer the one that ran. */
int image_open(struct image *image, const struct module *module,
               struct error *err);
void image_close(struct image *image);

/* The first section with this name, and its header; or NULL. */
Elf_Scn *image_section(Elf *elf, const char *name, GElf_Shdr *header);

#endif
