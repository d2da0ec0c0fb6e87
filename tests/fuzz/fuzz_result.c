/* fuzz_result.c - any journal or result with sound checksums, in every view.
 *
 * The input is a file's blocks unpacked: for each a byte with its kind, three
 * with its length, and its msgpack. Few changed bytes would still parse, so
 * most mutations decode a block and change one field.
 */
#include <math.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "merge/analysis/job.h"
#include "merge/report/report.h"
#include "merge/result.h"
#include "tests/fuzz/fuzz.h"

#define PREFIX_BYTES 4

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
                               unsigned seed);

static char directory[] = "fuzzed.XXXXXX";

/* The length of the msgpack at 'at', or 0 if no whole block is there. */
static size_t length_at(const uint8_t *data, size_t size, size_t at)
{
    size_t length;

    if (size - at < PREFIX_BYTES)
        return 0;
    length = data[at + 1] | data[at + 2] << 8 | data[at + 3] << 16;
    return length <= size - at - PREFIX_BYTES ? length : 0;
}

static void store(const uint8_t *data, size_t size, const char *path)
{
    FILE *file = fopen(path, "w");
    struct bytes out = {0};
    size_t length;

    expect(file);
    for (size_t at = 0; (length = length_at(data, size, at));
         at += PREFIX_BYTES + length) {
        struct block block = {.kind = data[at], .last_rank = RANK_MAX};

        expect(block_wrap(&block, data + at + PREFIX_BYTES, length, &out,
                          NULL) == 0);
    }
    if (out.data.count > 0)
        fwrite(out.data.items, 1, out.data.count, file);
    expect(fclose(file) == 0);
    ARRAY_CLEAR(&out.data);
}

static void show(uint64_t choice)
{
    static char *const ways[] = {
        "--view=summary",   "--view=ranks",      "--view=functions",
        "--view=tree",      "--view=callers",    "--view=mpi",
        "--view=waits",     "--view=matrix",     "--view=threads",
        "--view=counters",  "--view=timeline",   "--view=stacks",
        "--format=json",    "--format=csv",      "--format=html",
        "--format=folded",  "--format=perfetto", "--format=speedscope",
        "--format=hatchet", "--rank=1",          "--event=page-faults",
        "--view=summary",   "--format=json",     "--format=html",
    };
    bool compare = choice / COUNT_OF(ways) % 16 == 0;
    char *argv[] = {"hpcprof", compare ? "diff" : "report", directory,
                    compare ? directory : ways[choice % COUNT_OF(ways)], NULL};
    struct options options;
    int status;

    expect(options_parse(&options, 4, argv, NULL) == 0);
    status = compare ? diff_command(&options) : report_command(&options);
    expect(status == 0 || status == 2);
    options_clear(&options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool made;
    char path[PATH_MAX];

    if (!made)
        expect(mkdtemp(directory));
    made = true;
    snprintf(path, sizeof(path), "%s/%s", directory,
             size && data[0] == BLOCK_PROFILE ? "node" JOURNAL_SUFFIX
                                              : RESULT_PROFILE);
    store(data, size, path);
    show(hash_bytes(data, size));
    unlink(path);
    return 0;
}

static uint64_t pick(uint64_t *seed, uint64_t below)
{
    return hash_mix(++*seed) % below;
}

static uint64_t odd_number(uint64_t *seed, uint64_t old)
{
    const uint64_t numbers[] = {0,
                                pick(seed, 8),
                                old + 1,
                                old - 1,
                                old * 2,
                                old / 2,
                                UINT64_MAX,
                                INT64_MAX,
                                UINT32_MAX,
                                INT64_MAX + UINT64_C(1),
                                pick(seed, UINT64_MAX) >> pick(seed, 64)};

    return numbers[pick(seed, COUNT_OF(numbers))];
}

static double odd_real(uint64_t *seed, double old)
{
    const double reals[] = {0, -old, old * 1e3, 1e300, 1e-300, INFINITY, NAN};

    return reals[pick(seed, COUNT_OF(reals))];
}

static char *odd_text(uint64_t *seed, char *old)
{
    char text[512] = "";

    snprintf(text, sizeof(text), "%s", old ? old : "");
    free(old);
    text[LLVMFuzzerMutate((uint8_t *)text, strlen(text), sizeof(text) - 1)] = 0;
    return pick(seed, 3) ? strdup(text) : NULL;
}

static void change_struct(const struct schema *schema, void *object,
                          uint64_t *seed);

static void change_rows(const struct schema *schema, struct array *rows,
                        uint64_t *seed)
{
    uint64_t how = pick(seed, 16);

    if (rows->count == 0 || how == 0) {
        expect(schema_push(schema, rows));
    } else if (how == 1) {
        for (size_t kept = pick(seed, rows->count); rows->count > kept;)
            schema_clear(schema, schema_item(schema, rows, --rows->count));
    } else {
        change_struct(schema,
                      schema_item(schema, rows, pick(seed, rows->count)), seed);
    }
}

static void change_struct(const struct schema *schema, void *object,
                          uint64_t *seed)
{
    const struct field *field = &schema->fields[pick(seed, schema->count)];
    void *value;

    /* Most fields lie deep down, so favour the ways that lead there. */
    for (int tries = 0; tries < 2 && !field->schema; tries++)
        field = &schema->fields[pick(seed, schema->count)];
    value = field_at(field, object);
    if (field->type == FIELD_STRUCT)
        change_struct(field->schema, value, seed);
    else if (field->type == FIELD_ARRAY)
        change_rows(field->schema, value, seed);
    else if (field->type == FIELD_TEXT)
        *(char **)value = odd_text(seed, *(char **)value);
    else if (field->type == FIELD_BOOL)
        *(bool *)value = !*(bool *)value;
    else if (field->type == FIELD_REAL)
        *(double *)value = odd_real(seed, *(double *)value);
    else if (field_width(field) == sizeof(uint32_t))
        *(uint32_t *)value = (uint32_t)odd_number(seed, *(uint32_t *)value);
    else
        *(uint64_t *)value = odd_number(seed, *(uint64_t *)value);
}

static int change_block(const uint8_t *block, size_t length, uint64_t *seed,
                        struct bytes *out)
{
    const struct schema *schema = block[0] == BLOCK_RANKS    ? &batch_schema
                                  : block[0] == BLOCK_DIGEST ? &job_schema
                                  : block[0] == BLOCK_END    ? &colophon_schema
                                                             : &profile_schema;
    void *object = malloc(schema->size);
    int status;

    expect(object);
    status = codec_decode(schema, object, block + PREFIX_BYTES, length, NULL);
    for (uint64_t changes = 1 + pick(seed, 4); changes > 0; changes--)
        change_struct(schema, object, seed);
    status |= codec_encode(schema, object, out);
    schema_clear(schema, object);
    free(object);
    return status;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
                               unsigned seed)
{
    uint64_t state = (uint64_t)seed << 32;
    struct bytes out = {0};
    size_t chosen = 0;
    size_t length;

    for (size_t at = 0, seen = 0; (length = length_at(data, size, at));
         at += PREFIX_BYTES + length)
        if (pick(&state, ++seen) == 0)
            chosen = at;
    length = length_at(data, size, chosen);
    if (length == 0 || pick(&state, 10) == 0 ||
        change_block(data + chosen, length, &state, &out) < 0 ||
        size - length + out.data.count > room) {
        ARRAY_CLEAR(&out.data);
        return LLVMFuzzerMutate(data, size, room);
    }
    for (size_t i = 1; i < PREFIX_BYTES; i++)
        data[chosen + i] = (uint8_t)(out.data.count >> (8 * (i - 1)));
    chosen += PREFIX_BYTES;
    memmove(data + chosen + out.data.count, data + chosen + length,
            size - chosen - length);
    memcpy(data + chosen, out.data.items, out.data.count);
    size += out.data.count - length;
    ARRAY_CLEAR(&out.data);
    return size;
}
