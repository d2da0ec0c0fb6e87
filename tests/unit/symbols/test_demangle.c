/* test_demangle.c - symbols as their programmers would write them. */
#include "agent/symbols/demangle.h"
#include "common/base/array.h"
#include "tests/unit/unit.h"

static void symbols_read_as_in_the_source(void **state)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"solve.constprop.0.cold", "solve"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"relax._omp_fn.2", "relax._omp_fn.2"},
        {".omp_outlined.", ".omp_outlined."},
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute"},
        {"_ZNK4Grid4sizeEv.isra.0", "Grid::size"},
        {"_ZN4Grid4stepEv._omp_fn.0", "Grid::step._omp_fn.0"},
        {"_Z3sumIdET_PS0_i", "sum<double>"},
        {"_ZN4GridclEii", "Grid::operator()"},
        {"_ZlsIiEv4GridT_", "operator<< <int>"},
        {"_Znwm", "operator new"},
        {"_ZN12_GLOBAL__N_14workEv", "(anonymous namespace)::work"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"},
        {"_Z4nameB5cxx11v", "name"},
        {"_Znonsense", "_Znonsense"},
        {"__ocean_MOD_advect", "ocean::advect"},
        {"_QMoceanPadvect", "ocean::advect"},
        {"ocean_mp_advect_", "ocean::advect"},
        {"gf_mp_add", "gf_mp_add"},
        {"dgemm_", "dgemm_"},
        {"_", "_"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *name = demangle(cases[i][0]);

        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_read_as_in_the_source),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
