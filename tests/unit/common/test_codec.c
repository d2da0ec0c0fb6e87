/* test_codec.c - round trips, and what the decoder skips or refuses. */
#include <math.h>
#include <stdio.h>

#include "common/base/hash.h"
#include "common/model/profile.h"
#include "tests/unit/unit.h"

static uint64_t next_random(uint64_t *seed)
{
    return hash_mix(++*seed);
}

/* Give every field, at every depth, a random value or leave its default. */
static void scramble(const struct schema *schema, void *object, uint64_t *seed)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];
        void *value = field_at(field, object);
        uint64_t bits = next_random(seed);

        bits >>= next_random(seed) % 64;
        if (next_random(seed) % 4 == 0)
            continue;
        if (field->type == FIELD_STRUCT)
            scramble(field->schema, value, seed);
        else if (field->type == FIELD_ARRAY)
            for (uint64_t n = bits % 5 ? bits % 3 : 9; n > 0; n--)
                scramble(field->schema, schema_push(field->schema, value),
                         seed);
        else if (field->type == FIELD_TEXT)
            *(char **)value = strndup((const char *)&bits, sizeof(bits));
        else if (field->type == FIELD_BOOL)
            *(bool *)value = true;
        else if (field->type == FIELD_REAL)
            *(double *)value = (double)(int64_t)bits / 7;
        else if (field_width(field) == sizeof(uint32_t))
            *(uint32_t *)value = (uint32_t)bits;
        else
            *(uint64_t *)value = bits % 2 ? bits : -bits;
    }
}

static void assert_same(const struct schema *schema, const void *left,
                        const void *right)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];
        const void *a = field_at(field, left);
        const void *b = field_at(field, right);

        assert_int_equal(field_is_default(field, left),
                         field_is_default(field, right));
        if (field_is_default(field, left) || field->type == FIELD_BOOL)
            continue;
        if (field->type == FIELD_STRUCT) {
            assert_same(field->schema, a, b);
        } else if (field->type == FIELD_ARRAY) {
            size_t count = ((const struct array *)a)->count;

            assert_int_equal(count, ((const struct array *)b)->count);
            while (count-- > 0)
                assert_same(field->schema, schema_item(field->schema, a, count),
                            schema_item(field->schema, b, count));
        } else if (field->type == FIELD_TEXT) {
            assert_string_equal(*(char *const *)a, *(char *const *)b);
        } else {
            assert_memory_equal(a, b, field_width(field));
        }
    }
}

static void random_profiles_survive_a_round_trip_and_a_copy(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 300; round++) {
        struct block block = {.kind = BLOCK_PROFILE};
        uint64_t seed = round << 32;
        struct bytes out = {0};
        struct profile made;
        struct profile read;
        struct profile copy;

        schema_init(&profile_schema, &made);
        scramble(&profile_schema, &made, &seed);
        require(block_encode(&block, &profile_schema, &made, &out, NULL) == 0);
        require(block_parse(&block, out.data.items, out.data.count, NULL) ==
                BLOCK_OK);
        require(block_decode(&block, out.data.items + BLOCK_HEADER_BYTES,
                             &profile_schema, &read, NULL) == 0);
        require(schema_copy(&profile_schema, &copy, &read) == 0);
        profile_clear(&read);
        assert_same(&profile_schema, &made, &copy);
        profile_clear(&made);
        profile_clear(&copy);
        ARRAY_CLEAR(&out.data);
    }
}

#define BYTES(text) text, sizeof(text) - 1

static void unknown_fields_are_skipped_and_missing_ones_default(void **state)
{
    struct launch launch;

    (void)state;
    require(codec_decode(&launch_schema, &launch,
                         BYTES("\x82\xa3new\x91\x80\xa4size\x07"), NULL) == 0);
    assert_int_equal(launch.size, 7);
    assert_int_equal(launch.time_limit_unix_ns, UNMEASURED);
    assert_null(launch.id);
}

static void impossible_values_are_refused(void **state)
{
    static const struct {
        const char *data;
        size_t size;
        const char *why;
    } cases[] = {
        {BYTES("\x81\xa4rank\xff"), "'rank'"},
        {BYTES("\x81\xa4rank\xa1x"), "'rank'"},
        {BYTES("\x81\xa4host\x01"), "'host'"},
        {BYTES("\x81\xa8timeline\x82\xa5"
               "at_ns\x92\x01\x02\xa6mpi_ns\x91\x01"),
         "1 rows instead of 2"},
        {BYTES("\x81\xa8"
               "counters\x81\xa6status\xc4\x01\x01"),
         "'status'"},
        {BYTES("\x81\xa8"
               "counters\x81\xa4name\xc4\x01\x02"),
         "'name'"},
        {BYTES("\x91\x01"), "one msgpack map"},
        {BYTES("\x81\xa4rank"), "one msgpack map"},
        {BYTES("\x81\xa1x\xdc\xff\xff"), "one msgpack map"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        struct rank rank;

        assert_int_equal(codec_decode(&rank_schema, &rank, cases[i].data,
                                      cases[i].size, &err),
                         -1);
        assert_contains(err.text, cases[i].why);
    }
}

static bool reads_as(const struct bytes *out, const char *host)
{
    struct block block;
    struct node node;
    bool same;

    if (block_parse(&block, out->data.items, out->data.count, NULL) !=
            BLOCK_OK ||
        block_decode(&block, out->data.items + BLOCK_HEADER_BYTES, &node_schema,
                     &node, NULL) < 0)
        return false;
    same = node.host && strcmp(node.host, host) == 0;
    schema_clear(&node_schema, &node);
    assert_true(same);
    return true;
}

static void a_damaged_block_is_never_misread(void **state)
{
    struct node node = {.host = "node-17"};
    struct block block = {.kind = BLOCK_PROFILE};
    struct bytes out = {0};
    size_t refused = 0;

    (void)state;
    require(block_encode(&block, &node_schema, &node, &out, NULL) == 0);
    assert_true(reads_as(&out, node.host));
    for (size_t bit = 0; bit < 8 * out.data.count; bit++) {
        out.data.items[bit / 8] ^= 1U << bit % 8;
        refused += !reads_as(&out, node.host);
        out.data.items[bit / 8] ^= 1U << bit % 8;
    }
    /* zstd's frame header has an unused bit. */
    assert_in_range(refused, 8 * out.data.count - 1, 8 * out.data.count);
    for (size_t size = 1; size < out.data.count; size++)
        assert_int_equal(block_parse(&block, out.data.items, size, NULL),
                         BLOCK_CUT);
    ARRAY_CLEAR(&out.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_profiles_survive_a_round_trip_and_a_copy),
        cmocka_unit_test(unknown_fields_are_skipped_and_missing_ones_default),
        cmocka_unit_test(impossible_values_are_refused),
        cmocka_unit_test(a_damaged_block_is_never_misread),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
