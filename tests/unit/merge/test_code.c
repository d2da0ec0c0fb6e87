/* test_code.c - whose code a function is, and what a stack is doing. */
#include "merge/analysis/code.h"
#include "merge/analysis/reading.h"
#include "tests/unit/merge/sketch.h"

static void functions_are_classified(void **state)
{
    static const struct {
        const char *module;
        const char *name;
        enum code_kind kind;
    } cases[] = {
        {"/usr/bin/lmp", "PairLJCut::compute", CODE_USER},
        {"/lib/libopenblas.so.0", "dgemm_", CODE_USER},
        {"app", "mpi_setup_", CODE_USER},
        {"app", "read", CODE_USER},
        {"hpcc", "MPIRandomAccessUpdate", CODE_USER},
        {"libmpirun_helper.so", "go", CODE_USER},
        {"app", "[plt]", CODE_RUNTIME},
        {"[vdso]", "clock_gettime", CODE_RUNTIME},
        {"/lib/libc.so.6", "__memmove_avx_unaligned", CODE_RUNTIME},
        {NULL, NULL, CODE_RUNTIME},
        {"/lib/libc.so.6", "__GI___libc_write", CODE_FILE_IO},
        {"libgfortran.so.5", "_gfortran_st_write", CODE_FILE_IO},
        {"libc-2.28.so", "wait4", CODE_CHILD_WAIT},
        {"/usr/bin/python3.11", "_PyEval_EvalFrameDefault", CODE_INTERPRETER},
        {"libmpich.so.12", NULL, CODE_MPI},
        {"mca_btl_vader.so", "mca_btl_vader.so+0x4d50", CODE_MPI},
        {"static-app", "PMPI_Send", CODE_MPI},
        {"static-app", "MPIR_Wait_impl", CODE_MPI},
        {"libgomp.so.1", "libgomp.so.1+0x1f", CODE_OPENMP},
        {"libomp.so.5", "__kmp_fork_barrier", CODE_OPENMP},
        {"app", "cudaStreamSynchronize", CODE_DEVICE_SYNC},
        {"libcuda.so.1", "cuCtxSynchronize", CODE_DEVICE_SYNC},
        {"libamdhip64.so.5", "hipDeviceSynchronize", CODE_DEVICE_SYNC},
        {"libnccl.so.2", "ncclAllReduce", CODE_DEVICE_SYNC},
        {"libhpcprof-probe.so", "thread_start", CODE_OWN},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (code_classify(cases[i].module, cases[i].name) != cases[i].kind)
            fail_msg("case %zu is of kind %d", i,
                     code_classify(cases[i].module, cases[i].name));
}

static void every_binding_has_the_c_name(void **state)
{
    static const char *const names[] = {
        "MPI_Comm_split",       "PMPI_Comm_split", "mpi_comm_split_",
        "pmpi_comm_split__",    "MPI_COMM_SPLIT",  "mpi_comm_split_f08_",
        "MPI_Comm_split.part.0"};
    char call[MPI_NAME_BYTES];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_true(code_mpi_call("libmpi_mpifh.so.40", names[i], call));
        assert_string_equal(call, "MPI_Comm_split");
    }
}

static void stacks_are_read_from_the_outside_in(void **state)
{
    static const struct {
        const char *stack;
        enum activity activity;
        const char *user;
    } cases[] = {
        {"main;solve;libc.so.6!memcpy", ACTIVITY_WORK, "solve"},
        {"main;solve;std::sort", ACTIVITY_WORK, "solve"},
        {"main;libmpi.so!MPI_Send;libc.so.6!write", ACTIVITY_MPI, "main"},
        {"main;libgomp.so.1!GOMP_parallel;body", ACTIVITY_WORK, "body"},
        {"main;libgomp.so.1!GOMP_parallel;libc.so.6!syscall", ACTIVITY_BARRIER,
         "main"},
        {"main;save;libc.so.6!fwrite;libc.so.6!memcpy", ACTIVITY_FILE_IO,
         "save"},
        {"main;cudaDeviceSynchronize;libnvidia.so!spin", ACTIVITY_DEVICE,
         "main"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile *profile = sketch_create(1);
        uint32_t path = sketch_path(profile, cases[i].stack);
        struct reading *readings = readings_create(&profile->tree);

        require(readings);
        assert_int_equal(readings[path].activity, cases[i].activity);
        assert_string_equal(
            path_function(&profile->tree, readings[path].user_path)->name,
            cases[i].user);
        free(readings);
        sketch_destroy(profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_classified),
        cmocka_unit_test(every_binding_has_the_c_name),
        cmocka_unit_test(stacks_are_read_from_the_outside_in),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
