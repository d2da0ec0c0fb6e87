/* unit.h - the functions of one DWARF compilation unit, indexed in one walk.
 *
 * dwarf_getscopes walks the unit again for each address, and does not look
 * into namespaces and modules.
 */
#ifndef HPCPROF_SYMBOLS_UNIT_H
#define HPCPROF_SYMBOLS_UNIT_H

#include <elfutils/libdw.h>
#include <stddef.h>

#define UNIT_MAX_INLINED 64

struct unit;

/* Returns NULL if memory ran out. */
struct unit *unit_create(Dwarf_Die *root);
void unit_destroy(struct unit *unit);

/* The function that holds 'address', then each that was inlined there. Returns
 * their number.
 */
size_t unit_find(const struct unit *unit, Dwarf_Addr address,
                 Dwarf_Die chain[UNIT_MAX_INLINED]);

/* A function's name with its namespace, class or module, to be freed. */
char *unit_name(const struct unit *unit, Dwarf_Die *function);

#endif
