/* demangle.h - a linker's symbol as its programmer would write it. */
#ifndef HPCPROF_DEMANGLE_H
#define HPCPROF_DEMANGLE_H

/* C++ names lose their parameters and return type, Fortran's read
 * "module::procedure", and the pieces that a compiler splits off a function
 * take its name. The caller frees the result; NULL if memory ran out.
 */
char *demangle(const char *symbol);

#endif
