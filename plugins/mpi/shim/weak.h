/* weak.h - weak references to MPI calls that only the shim has. */
#ifndef HPCPROF_MPI_WEAK_H
#define HPCPROF_MPI_WEAK_H

/* Make them null, as they would be without the shim, in all that is loaded. */
void weak_unbind(void);

#endif
