/* quiet.h - GCC takes MPICH's MPI_STATUSES_IGNORE for an array that is too
 * short.
 */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif
