/* test_identity.c - reading each launcher's variables. */
#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/array.h"
#include "common/shipping/identity.h"

#define STEP                                                                   \
    "SLURM_JOB_ID=41 SLURM_STEP_ID=2 SLURM_PROCID=7 SLURM_STEP_NUM_TASKS=9 "   \
    "SLURM_LOCALID=1 SLURM_NODEID=3 SLURM_STEP_TASKS_PER_NODE=2(x3),3 "

/* Returns false if no launcher is recognised. */
static bool identify(const char *variables, struct identity *identity)
{
    char *environment[32] = {0};
    char text[1024];
    char *rest = text;

    snprintf(text, sizeof(text), "%s", variables);
    for (size_t i = 0; (environment[i] = strtok_r(rest, " ", &rest)); i++)
        ;
    return identity_of(identity, environment, 1);
}

static void launchers(void **state)
{
    /* The answer reads: launcher, id, rank/size, local rank/local size. */
    static const char *const cases[][2] = {
        {STEP, "slurm 41.2 7/9 1/3"},
        {STEP "PMI_RANK=7 PMI_SIZE=9 PMI_FD=5", "slurm 41.2 7/9 1/3"},
        {STEP "SLURM_RESTART_COUNT=2", "slurm 41.2.r2 7/9 1/3"},
        {STEP "OMPI_COMM_WORLD_RANK=20 OMPI_COMM_WORLD_SIZE=32 "
              "OMPI_COMM_WORLD_LOCAL_RANK=4 OMPI_COMM_WORLD_LOCAL_SIZE=8 "
              "PMIX_NAMESPACE=1605566465",
         "openmpi 1605566465 20/32 4/8"},
        {"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 "
         "PMIX_NAMESPACE=prterun-n-1-280@1",
         "openmpi 280_1 0/1 0/1"},
        {STEP "PMI_RANK=3 PMI_SIZE=4 MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2",
         "hydra 41 3/4 1/2"},
        {"PMI_RANK=3 PMI_SIZE=4 MPI_LOCALRANKID=1 I_MPI_HYDRA_UUID=a-b",
         "hydra a-b 3/4 1/0"},
        {"PALS_RANKID=5 PALS_APID=c0ffee PALS_LOCAL_RANKID=1 PALS_LOCAL_SIZE=4",
         "pals c0ffee 5/0 1/4"},
        {STEP "FLUX_TASK_RANK=2 FLUX_JOB_SIZE=3 FLUX_TASK_LOCAL_ID=0 "
              "FLUX_JOB_ID=f2Xy",
         "flux f2Xy 2/3 0/0"},
        {"JSM_NAMESPACE_RANK=1 JSM_NAMESPACE_SIZE=6 JSM_NAMESPACE_LOCAL_RANK=1 "
         "JSM_NAMESPACE_LOCAL_SIZE=6 LSB_JOBID=77",
         "jsrun 77 1/6 1/6"},
        {"MV2_COMM_WORLD_RANK=1 MV2_COMM_WORLD_SIZE=2 MPIRUN_ID=99",
         "mvapich 99 1/2 1/0"},
        {STEP "RANK=3 WORLD_SIZE=8 LOCAL_RANK=3 LOCAL_WORLD_SIZE=4 "
              "TORCHELASTIC_RUN_ID=../x",
         "torchrun .._x 3/8 3/4"},
        {"", ""},
        {"RANK=3 WORLD_SIZE=8", ""},
        {"SLURM_JOB_ID=41 SLURM_PROCID=0 SLURM_NTASKS=64", ""},
        {"SLURM_JOB_ID=41 SLURM_PROCID=0 SLURM_STEP_ID=4294967290", ""},
        {"OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=2", ""},
        {"OMPI_COMM_WORLD_RANK=-1 OMPI_COMM_WORLD_SIZE=2", ""},
        {"PMI_RANK=99999999999", ""},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct identity found;
        char answer[256] = "";

        if (identify(cases[i][0], &found))
            snprintf(answer, sizeof(answer), "%s %s %u/%u %u/%u",
                     found.launcher, found.id, found.rank, found.size,
                     found.local_rank, found.local_size);
        assert_string_equal(answer, cases[i][1]);
    }
}

static uint64_t key_of(int rank, const char *nonce)
{
    struct identity identity;
    char variables[256];

    snprintf(variables, sizeof(variables),
             "OMPI_COMM_WORLD_RANK=%d PMIX_NAMESPACE=5 "
             "OMPI_MCA_orte_precondition_transports=%s",
             rank, nonce);
    require(identify(variables, &identity));
    return identity.key;
}

static void keys_join_ranks_and_part_launches(void **state)
{
    (void)state;
    assert_int_equal(key_of(0, "a"), key_of(1, "a"));
    assert_int_not_equal(key_of(0, "a"), key_of(0, "b"));
}

static void names_of_launchers(void **state)
{
    (void)state;
    assert_true(is_launcher("/usr/bin/srun"));
    assert_true(is_launcher("mpiexec.hydra"));
    assert_false(is_launcher("srun/app"));
    assert_false(is_launcher("mpirunner"));
    assert_false(is_launcher("flux.x"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launchers),
        cmocka_unit_test(keys_join_ranks_and_part_launches),
        cmocka_unit_test(names_of_launchers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
