/* elf_files.h - a module's ELF file, and any separate debug file. */
#ifndef HPCPROF_ELF_FILES_H
#define HPCPROF_ELF_FILES_H

#include <gelf.h>

#include "common/model/calltree.h"

#define MODULE_VDSO "[vdso]"

struct elf_files {
    Elf *elf;
    Elf *debug; /* may be NULL */
    void *copy; /* of the vdso */
};

/* Fails if the file is gone or is no longer the one that ran. */
int elf_files_open(struct elf_files *files, const struct module *module,
                   struct error *err);
void elf_files_close(struct elf_files *files);

/* The first section with this name, and its header; or NULL. */
Elf_Scn *section_named(Elf *elf, const char *name, GElf_Shdr *header);

#endif
