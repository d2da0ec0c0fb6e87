/* code.c - whose code a function is, judged by its name and its module's. */
#include "merge/analysis/code.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/base/array.h"

/* Shell patterns, between spaces. */
struct rule {
    enum code_kind kind;
    const char *patterns;
};

static const struct rule module_rules[] = {
    {CODE_OWN, "libhpcprof*"},
    {CODE_MPI, "libmpi.* libmpi_* libmpi-* libmpich* libmpifort* libmpicxx* "
               "libmpl.* libopen-pal* libopen-rte* libmca_* mca_*.so libpmi* "
               "libprrte* libuc[cmpst].* libuc[cmt]_* libfabric* lib*-fi.so* "
               "libpsm* libibverbs* libmlx[45]* librdmacm* libhcoll* libcxi.* "
               "libxpmem*"},
    {CODE_OPENMP, "libgomp[.-]* libomp[.-]* libomp5* libiomp5* libnvomp* "
                  "libcraymp*"},
    {CODE_INTERPRETER,
     "python python[0-9]* libpython* MPI.cpython-* _ctypes.* pypy* perl "
     "perl5* libperl* ruby libruby* libR.so R julia libjulia* java libjvm* "
     "libjli* lua lua5* liblua* tclsh* libtcl* node libnode* sh bash dash zsh "
     "ksh tcsh csh"},
    {CODE_RUNTIME,
     "libc.so* libc-[0-9]* libm.so* libm-[0-9]* libmvec* libpthread* "
     "libdl[.-]* "
     "librt[.-]* ld-* libstdc++* libc++* libgcc_s* libgfortran* libquadmath* "
     "libifcore* libimf* libintlc* libsvml* libirc* libflang* libffi* "
     "libatomic* lib[atl]san* libubsan* libevent* libhwloc* libnuma* "
     "libcuda.* libcudart* libamdhip* libhsa-* linux-vdso* vmlinux* \\[*"},
};

/* These hold in any module, as their libraries are often linked statically. */
static const struct rule name_rules[] = {
    {CODE_DEVICE_SYNC,
     "cuda*Synchronize* cu[A-Z]*Synchronize* hip*Synchronize* cudaMemcpy "
     "cudaMemcpy_ptds cuMemcpy?to? cuMemcpy?to?_v2 hipMemcpy hipMemcpy?to? "
     "hsa_signal_wait* nccl[A-Z]* pnccl[A-Z]*"},
    {CODE_MPI, "MPI[RDC]_* MPIDI_* MPIDU_* ompi_* opal_*"},
    {CODE_OPENMP, "GOMP_* gomp_* __kmp_* __kmpc_*"},
    {CODE_RUNTIME, "_start __libc_start_* start_thread clone clone3 __clone* "
                   "_gfortran_* *@plt \\[*"},
};

/* Within a runtime, and without the prefixes of libc's internal aliases. */
static const struct rule call_rules[] = {
    {CODE_FILE_IO,
     "read write pread* pwrite* readv writev read_nocancel write_nocancel "
     "fsync fdatasync sync syncfs sync_file_range msync open open64 openat* "
     "creat* close fopen* fclose fread* fwrite* fflush* IO_file_* IO_fread "
     "IO_fwrite IO_fflush ftruncate* fallocate* posix_fallocate* rename* "
     "unlink* mkdir* stat stat64 fstatat* statx gfortran_st_*"},
    {CODE_CHILD_WAIT, "wait wait3 wait4 waitpid waitid"},
};

static bool matches(const char *patterns, const char *text)
{
    while (*patterns) {
        size_t length = strcspn(patterns, " ");
        char pattern[32];

        if (*patterns == *text || !isalnum((unsigned char)*patterns)) {
            snprintf(pattern, sizeof(pattern), "%.*s", (int)length, patterns);
            if (fnmatch(pattern, text, 0) == 0)
                return true;
        }
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

static enum code_kind apply(const struct rule *rules, size_t count,
                            const char *text, enum code_kind otherwise)
{
    for (size_t i = 0; i < count; i++)
        if (matches(rules[i].patterns, text))
            return rules[i].kind;
    return otherwise;
}

static enum code_kind module_kind(const char *module)
{
    return apply(module_rules, COUNT_OF(module_rules), code_file_name(module),
                 CODE_USER);
}

static const char *without_alias(const char *name)
{
    for (;;) {
        name += strspn(name, "_");
        if (strncmp(name, "GI_", 3) == 0)
            name += 3;
        else if (strncmp(name, "libc_", 5) == 0)
            name += 5;
        else
            return name;
    }
}

enum code_kind code_classify(const char *module, const char *name)
{
    enum code_kind kind = module_kind(module);
    char call[MPI_NAME_BYTES];

    if (code_mpi_call(module, name, call))
        return CODE_MPI;
    if (!name)
        return kind == CODE_USER && !module ? CODE_RUNTIME : kind;
    if (kind == CODE_RUNTIME || kind == CODE_USER)
        kind = apply(name_rules, COUNT_OF(name_rules), name, kind);
    if (kind == CODE_RUNTIME)
        kind =
            apply(call_rules, COUNT_OF(call_rules), without_alias(name), kind);
    return kind;
}

/* The part after "MPI_", if the name is one that the standard reserves. Fortran
 * programs often have routines of their own named mpi_something.
 */
static const char *mpi_stem(const char *module, const char *name)
{
    const char *stem = name + (*name == 'P' || *name == 'p');
    enum code_kind kind;

    /* Open MPI's MPI_Finalize jumps here, and leaves no frame of its own. */
    if (strcmp(name, "ompi_mpi_finalize") == 0)
        return "finalize";
    if (strncasecmp(stem, "MPI_", 4) != 0 || !isalpha((unsigned char)stem[4]))
        return NULL;
    if (*stem == 'M' && isupper((unsigned char)stem[4]))
        return stem + 4;
    kind = module_kind(module);
    return kind == CODE_MPI || kind == CODE_OWN ? stem + 4 : NULL;
}

bool code_mpi_call(const char *module, const char *name,
                   char call[MPI_NAME_BYTES])
{
    static const char *const endings[] = {"_f08", "_f08ts", "_f"};
    const char *stem = name ? mpi_stem(module, name) : NULL;
    size_t length = 4;

    if (!stem)
        return false;
    memcpy(call, "MPI_", length);
    for (; isalnum((unsigned char)*stem) || *stem == '_'; stem++) {
        if (length == MPI_NAME_BYTES - 1)
            return false;
        call[length] = (char)(length == 4 ? toupper((unsigned char)*stem)
                                          : tolower((unsigned char)*stem));
        length++;
    }
    while (call[length - 1] == '_')
        length--;
    call[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strcmp(strrchr(call, '_'), endings[i]) == 0)
            *strrchr(call, '_') = '\0';
    return true;
}

bool code_stalls(const char *name)
{
    return name && matches("pthread_mutex_* pthread_rwlock_* lll_lock_wait* "
                           "flock fcntl* nanosleep clock_nanosleep*",
                           without_alias(name));
}

bool code_listens(const char *name)
{
    return name && matches("poll ppoll* select pselect* epoll_* recv* send* "
                           "accept* connect io_getevents aio_suspend* ioctl",
                           without_alias(name));
}

bool code_is_program(const char *module)
{
    const char *file = code_file_name(module);

    return *file && !matches("*.so *.so.* \\[*", file);
}

const char *code_file_name(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;

    if (slash)
        return slash + 1;
    return path ? path : "";
}
