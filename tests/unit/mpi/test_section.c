/* test_section.c - reading the MPI section, which the application can damage.
 */
#include "agent/mpi/records.h"
#include "agent/mpi/section.h"
#include "common/base/hash.h"
#include "tests/unit/unit.h"

static struct mpi_section section;

static void a_checkpoint_is_a_smaller_sample_of_the_same_kind(void **state)
{
    struct mpi_sample sample = {0};
    size_t above = 0;

    (void)state;
    section.threshold = 1000;
    section.record_count = MPI_SAMPLE_MOST;
    for (int i = 0; i < MPI_SAMPLE_MOST; i++) {
        section.records[i].key = hash_mix(i + 1);
        section.records[i].weight = 1000;
    }
    assert_int_equal(records_read(&section, 1, 1024, &sample), 0);
    for (int i = 0; i < MPI_SAMPLE_MOST; i++)
        above += 1000 / mpi_key_draw(section.records[i].key) >=
                 (double)sample.threshold_ns;
    assert_in_range(sample.records.count, 400, 1024);
    assert_int_equal(sample.records.count, above);
    schema_clear(&mpi_sample_schema, &sample);
}

static void noise_is_read_within_bounds(void **state)
{
    static struct region region;
    struct target target = {.region = &region, .ended = true};
    struct mpi_profile mpi;
    struct calltree tree;
    struct reading reading;

    (void)state;
    for (size_t i = 0; i < sizeof(section) / 8; i++)
        memcpy((char *)&section + 8 * i, &(uint64_t){hash_mix(i + 1)}, 8);
    schema_init(&mpi_profile_schema, &mpi);
    require(calltree_init(&tree) == 0);
    reading = section_open(&target, &section, 0);
    assert_int_equal(section_read(&reading, &mpi, &tree), 0);
    assert_int_equal(mpi.sites.count, SECTION_SITES - 1);
    assert_int_equal(mpi.peers.count, SECTION_PEERS);
    assert_true(mpi.mpi_ns >= 0 && mpi.open_site <= mpi.sites.count);
    schema_clear(&mpi_profile_schema, &mpi);
    calltree_clear(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_checkpoint_is_a_smaller_sample_of_the_same_kind),
        cmocka_unit_test(noise_is_read_within_bounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
