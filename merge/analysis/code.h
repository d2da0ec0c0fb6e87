/* code.h - whose code a function is, judged by its name and its module's. */
#ifndef HPCPROF_CODE_H
#define HPCPROF_CODE_H

#include <stdbool.h>
#include <stddef.h>

enum code_kind {
    CODE_USER,        /* the program, and any library not known to be below */
    CODE_RUNTIME,     /* libc, language runtimes, GPU drivers, the kernel */
    CODE_INTERPRETER, /* Python and the like, and shells */
    CODE_MPI,         /* an MPI call, or a library that serves one */
    CODE_OPENMP,      /* an OpenMP runtime */
    CODE_DEVICE_SYNC, /* a call that waits for CUDA, HIP or NCCL */
    CODE_FILE_IO,     /* libc's calls that read, write or flush */
    CODE_CHILD_WAIT,  /* libc's calls that wait for a child process */
    CODE_OWN,         /* hpcprof's probe and wrappers */
};

#define MPI_NAME_BYTES 64

/* 'module' is a path or a file name. Either argument may be NULL. */
enum code_kind code_classify(const char *module, const char *name);

/* Whether the function is an MPI call or a wrapper of one, in any language.
 * If so, 'call' gets the name that C has for it, such as "MPI_Send".
 */
bool code_mpi_call(const char *module, const char *name,
                   char call[MPI_NAME_BYTES]);

/* Whether a function of libc waits for a lock, or sleeps for a set time. */
bool code_stalls(const char *name);

/* Whether a function of libc waits for a socket or a device. */
bool code_listens(const char *name);

/* Whether the module is an executable, rather than a library. */
bool code_is_program(const char *module);

/* The last component of a path; "" for NULL. */
const char *code_file_name(const char *path);

#endif
