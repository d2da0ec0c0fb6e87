/* stream.c - a pile's ranks in rank order, a batch at a time. */
#include "merge/analysis/tally.h"
#include "merge/pile.h"
#include "merge/relay.h"
#include "merge/waits/waits.h"

/* A batch ends where no piece reaches past it; pile_regroup sees to it that
 * this comes soon.
 */
#define BATCH_MIN_RANKS 48

/* A run of pile.seats, or for a result alone, one piece. */
struct slice {
    size_t first;
    size_t end;
};

struct stream {
    struct pile *pile;
    const struct pile_reader *reader;
    ARRAY(struct slice) slices;
    int64_t last_rank;
    size_t visited;
};

struct item {
    struct batch batch;
    struct bytes encoded;
};

static bool is_wanted(const struct stream *stream, uint32_t rank)
{
    return !stream->reader->ranks || ranklist_has(stream->reader->ranks, rank);
}

static int add_slice(struct stream *stream, size_t first, size_t end)
{
    struct slice *slice = ARRAY_PUSH(&stream->slices);

    if (!slice)
        return -1;
    *slice = (struct slice){.first = first, .end = end};
    return 0;
}

static int slice_pieces(struct stream *stream)
{
    const struct ranklist *ranks = stream->reader->ranks;

    for (size_t i = 0; i < stream->pile->pieces.count; i++) {
        const struct block *block = &stream->pile->pieces.items[i].block;

        if ((!ranks ||
             ranklist_overlaps(ranks, block->first_rank, block->last_rank)) &&
            add_slice(stream, i, i + 1) < 0)
            return -1;
    }
    return 0;
}

static int slice_seats(struct stream *stream)
{
    const struct pile *pile = stream->pile;
    uint32_t reach = 0;
    size_t wanted = 0;
    size_t first = 0;

    for (size_t i = 0; i < pile->seats.count; i++) {
        const struct seat *seat = &pile->seats.items[i];
        uint32_t last = pile->pieces.items[seat->piece].block.last_rank;

        if (is_wanted(stream, seat->rank)) {
            reach = last > reach ? last : reach;
            wanted++;
        }
        if (wanted == 0 ||
            (i + 1 < pile->seats.count &&
             (wanted < BATCH_MIN_RANKS || seat[1].rank <= reach)))
            continue;
        if (add_slice(stream, first, i + 1) < 0)
            return -1;
        first = i + 1;
        wanted = 0;
        reach = 0;
    }
    return 0;
}

/* Move a decoded rank into the batch, and make it one of the whole job. */
static int take(const struct pile *pile, const struct piece *piece,
                struct rank *from, struct batch *batch, struct error *err)
{
    const struct calltree bounds = {.paths.count = piece->paths};
    struct rank *rank;

    if (rank_validate(from, &bounds, err) < 0)
        return error_prefix(err, "cannot read %s",
                            pile->origins.items[piece->origin].path);
    rank = ARRAY_PUSH(&batch->ranks);
    if (!rank)
        return error_set(err, "out of memory reading ranks");
    *rank = *from;
    *from = (struct rank){0};
    if (piece->map)
        rank_remap(rank, piece->map);
    if (pile->waits && piece->block.kind == BLOCK_PROFILE &&
        rank->mpi.wait_ns == UNMEASURED && waits_apply(pile->waits, rank) < 0)
        return error_set(err, "out of memory working out waits");
    return 0;
}

static int load_piece(const struct stream *stream, const struct piece *piece,
                      struct batch *batch, struct error *err)
{
    struct batch decoded;
    int status = piece_decode_ranks(stream->pile, piece, &decoded, err);

    ARRAY_EACH (rank, &decoded.ranks)
        if (status == 0 && is_wanted(stream, rank->rank))
            status = take(stream->pile, piece, rank, batch, err);
    schema_clear(&batch_schema, &decoded);
    return status;
}

static int by_piece(const void *a, const void *b)
{
    return ORDER(((const struct seat *)a)->piece,
                 ((const struct seat *)b)->piece);
}

static int by_rank(const void *a, const void *b)
{
    return ORDER(((const struct rank *)a)->rank,
                 ((const struct rank *)b)->rank);
}

static int load_seats(const struct stream *stream, const struct slice *slice,
                      struct batch *batch, struct error *err)
{
    struct pile *pile = stream->pile;
    struct seat *seats = calloc(slice->end - slice->first, sizeof(*seats));
    struct batch decoded = {0};
    size_t count = 0;
    int status = 0;

    if (!seats)
        return error_set(err, "out of memory reading ranks");
    for (size_t i = slice->first; i < slice->end; i++)
        if (is_wanted(stream, pile->seats.items[i].rank))
            seats[count++] = pile->seats.items[i];
    qsort(seats, count, sizeof(*seats), by_piece);
    for (size_t i = 0; status == 0 && i < count; i++) {
        const struct piece *piece = &pile->pieces.items[seats[i].piece];

        if (i == 0 || seats[i].piece != seats[i - 1].piece) {
            schema_clear(&batch_schema, &decoded);
            status = piece_decode_ranks(pile, piece, &decoded, err);
        }
        if (status == 0 && seats[i].position < decoded.ranks.count)
            status = take(pile, piece, &decoded.ranks.items[seats[i].position],
                          batch, err);
    }
    schema_clear(&batch_schema, &decoded);
    free(seats);
    SORT(&batch->ranks, by_rank);
    return status;
}

static int load(void *context, size_t index, void *item, struct error *err)
{
    const struct stream *stream = context;
    const struct slice *slice = &stream->slices.items[index];
    struct batch *batch = &((struct item *)item)->batch;

    if (stream->pile->seats.count > 0)
        return load_seats(stream, slice, batch, err);
    return load_piece(stream, &stream->pile->pieces.items[slice->first], batch,
                      err);
}

static int refuse_list(const struct pile *pile, struct error *err)
{
    return error_set(err,
                     "cannot read %s: its ranks are not those that it lists",
                     pile->origins.items[0].path);
}

static int visit(void *context, size_t index, void *item, struct error *err)
{
    struct stream *stream = context;
    const struct pile_reader *reader = stream->reader;
    double before = stream->pile->seats.count > 0 ? SURVEY_SHARE : 0;

    ARRAY_EACH (rank, &((struct item *)item)->batch.ranks) {
        if (rank->rank <= stream->last_rank ||
            !books_find(&stream->pile->colophon.books, rank->rank))
            return refuse_list(stream->pile, err);
        stream->last_rank = rank->rank;
        stream->visited++;
        if (reader->visit(rank, reader->context) < 0)
            return error_set(err, "out of memory at rank %u", rank->rank);
    }
    if (reader->progress)
        reader->progress(before + (1 - before) * (double)(index + 1) /
                                      (double)stream->slices.count);
    return 0;
}

static int encode(void *context, size_t index, void *data, struct error *err)
{
    struct item *item = data;

    (void)context;
    (void)index;
    return result_encode_ranks(&item->batch, &item->encoded, err);
}

static int copy(void *context, size_t index, void *data, struct error *err)
{
    const struct stream *stream = context;
    const struct item *item = data;

    (void)index;
    (void)err;
    if (item->encoded.data.count > 0)
        fwrite(item->encoded.data.items, 1, item->encoded.data.count,
               stream->reader->copy);
    return 0;
}

static void release(void *data)
{
    struct item *item = data;

    schema_clear(&batch_schema, &item->batch);
    ARRAY_CLEAR(&item->encoded.data);
}

int pile_read(struct pile *pile, const struct pile_reader *reader,
              struct error *err)
{
    struct stream stream = {.pile = pile, .reader = reader, .last_rank = -1};
    struct relay relay = {
        .item_size = sizeof(struct item),
        .stages = {{.run = load},
                   {.run = visit, .in_order = true},
                   {.run = reader->copy ? encode : NULL},
                   {.run = reader->copy ? copy : NULL, .in_order = true}},
        .release = release,
        .context = &stream};
    int status =
        pile->seats.count > 0 ? slice_seats(&stream) : slice_pieces(&stream);

    relay.count = stream.slices.count;
    status = status < 0 ? error_set(err, "out of memory reading ranks")
                        : relay_run(&relay, err);
    if (status == 0 &&
        stream.visited != books_count(&pile->colophon.books, reader->ranks))
        status = refuse_list(pile, err);
    ARRAY_CLEAR(&stream.slices);
    return status;
}
