/* symtab.h - which function of a module an address is in. */
#ifndef HPCPROF_SYMTAB_H
#define HPCPROF_SYMTAB_H

#include "agent/symbols/elf_files.h"

struct symtab;

/* 'files' must outlive the table. Returns NULL if memory ran out. */
struct symtab *symtab_create(const struct elf_files *files, const char *path);
void symtab_destroy(struct symtab *symtab);

/* The function's mangled name, or NULL if it has none: the nearest symbol is
 * never passed off for it. 'start' gets its first address as far as the unwind
 * tables tell, and otherwise 'address'.
 */
const char *symtab_find(const struct symtab *symtab, uint64_t address,
                        uint64_t *start);

#endif
