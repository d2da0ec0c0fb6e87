/* survey.c - the first pass: each rank's latest snapshot, one call tree for
 * all, and the MPI calls joined.
 */
#include <unistd.h>

#include "merge/analysis/keys.h"
#include "merge/analysis/tally.h"
#include "merge/pile.h"
#include "merge/relay.h"
#include "merge/setting.h"
#include "merge/waits/waits.h"

#define RANK_FIELDS_MAX 64

struct survey {
    struct pile *pile;
    void (*progress)(double done);
    struct keys ranks; /* numbered as pile.seats */
    struct setting setting;
    bool stale; /* pile.waits has a snapshot that was superseded */
    bool any_stored;
    char host[256];
    /* A profile whose ranks lack what this pass has no use for. */
    struct field rank_fields[RANK_FIELDS_MAX];
    struct field profile_fields[RANK_FIELDS_MAX];
    struct schema rank_schema;
    struct schema profile_schema;
};

struct item {
    struct profile profile;
    struct error flaw;
};

static void make_schemas(struct survey *survey)
{
    survey->rank_schema = (struct schema){.size = rank_schema.size,
                                          .fields = survey->rank_fields};
    for (size_t i = 0; i < rank_schema.count; i++) {
        size_t offset = rank_schema.fields[i].offset;

        if (offset != offsetof(struct rank, sampling) &&
            offset != offsetof(struct rank, timeline) &&
            offset != offsetof(struct rank, counters))
            survey->rank_fields[survey->rank_schema.count++] =
                rank_schema.fields[i];
    }
    survey->profile_schema = profile_schema;
    survey->profile_schema.fields = survey->profile_fields;
    for (size_t i = 0; i < profile_schema.count; i++) {
        survey->profile_fields[i] = profile_schema.fields[i];
        if (profile_schema.fields[i].schema == &rank_schema)
            survey->profile_fields[i].schema = &survey->rank_schema;
    }
}

/* A journal's newest blocks are its last, and they should come first. */
static struct piece *piece_at(const struct pile *pile, size_t index)
{
    return &pile->pieces.items[pile->pieces.count - 1 - index];
}

static int validate(const struct piece *piece, const struct profile *profile,
                    struct error *err)
{
    const struct calltree bounds = {.paths.count = piece->paths};
    bool stored = piece->block.kind == BLOCK_RANKS;

    if (profile->launch.size > RANK_MAX + 1)
        return error_set(err, "%u ranks exceed the limit of %u",
                         profile->launch.size, RANK_MAX + 1);
    if (!stored && calltree_validate(&profile->tree, err) < 0)
        return -1;
    ARRAY_EACH (rank, &profile->ranks)
        if (rank_validate(rank, stored ? &bounds : &profile->tree, err) < 0)
            return -1;
    return 0;
}

static int decode(void *context, size_t index, void *data, struct error *err)
{
    struct survey *survey = context;
    struct pile *pile = survey->pile;
    const struct piece *piece = piece_at(pile, index);
    struct item *item = data;

    if (piece_decode(pile, piece, &survey->profile_schema, &item->profile,
                     &item->flaw) == 0 &&
        validate(piece, &item->profile, &item->flaw) == 0)
        return 0;
    if (piece->block.kind == BLOCK_PROFILE && !pile->changed)
        return 0;
    return error_set(err, "cannot read %s: %s",
                     pile->origins.items[piece->origin].path, item->flaw.text);
}

static void release(void *data)
{
    profile_clear(&((struct item *)data)->profile);
}

static struct seat describe(const struct survey *survey,
                            const struct rank *rank)
{
    struct seat seat = {.rank = rank->rank,
                        .sequence = rank->sequence,
                        .start_unix_ns = rank->start_unix_ns,
                        .wall_ns = rank->observed_ns - rank->start_ns,
                        .due_unix_s = NAN};

    if (rank->end.state != ENDING_UNSEEN || rank->end.cut_off ||
        rank->next_snapshot_ns < 0)
        return seat;
    seat.interval_s =
        fmax(0, seconds(rank->next_snapshot_ns) - seconds(rank->observed_ns));
    seat.due_unix_s = (double)rank->start_unix_ns / 1e9 +
                      seconds(seat.wall_ns) + seat.interval_s;
    if (text_order(rank->host, survey->host) == 0 && rank->pid > 0)
        seat.local_pid = rank->pid;
    return seat;
}

static bool is_stored(const struct pile *pile, const struct seat *seat)
{
    return pile->pieces.items[seat->piece].block.kind == BLOCK_RANKS;
}

/* Of two equal snapshots, the journal's still has its sampled MPI calls. */
static bool supersedes(const struct pile *pile, const struct seat *seat,
                       const struct seat *holder)
{
    if (seat->sequence != holder->sequence)
        return seat->sequence > holder->sequence;
    return is_stored(pile, holder) && !is_stored(pile, seat);
}

/* A rank whose waits are known has no calls left to join. */
static int add_calls(const struct rank *rank, void *waits)
{
    return rank->mpi.wait_ns == UNMEASURED ? waits_add(waits, rank) : 0;
}

/* Returns 1 if the rank takes a seat, and 0 if a later snapshot has it. */
static int offer(struct survey *survey, const struct rank *rank, uint32_t piece,
                 uint32_t position)
{
    struct pile *pile = survey->pile;
    struct seat seat = describe(survey, rank);
    uint32_t number =
        keys_number(&survey->ranks, &seat.rank, sizeof(seat.rank), NULL);
    bool fresh = number == pile->seats.count;

    seat.piece = piece;
    seat.position = position;
    if (number == NO_KEY || (fresh && !ARRAY_PUSH(&pile->seats)))
        return -1;
    if (!fresh && !supersedes(pile, &seat, &pile->seats.items[number]))
        return 0;
    pile->seats.items[number] = seat;
    if (rank->rank >= pile->common.launch.size) {
        pile->common.launch.size = rank->rank + 1;
        survey->stale = true;
    }
    survey->stale |= !fresh;
    if (survey->stale || is_stored(pile, &seat))
        return 1;
    if (!pile->waits)
        pile->waits = waits_create(pile->common.launch.size);
    return pile->waits && add_calls(rank, pile->waits) == 0 ? 1 : -1;
}

static int seat_ranks(struct survey *survey, struct piece *piece,
                      const struct profile *profile)
{
    struct pile *pile = survey->pile;
    bool stored = piece->block.kind == BLOCK_RANKS;
    uint32_t size = pile->common.launch.size;
    bool seated = false;

    if (!stored && setting_add(&survey->setting, profile) < 0)
        return -1;
    survey->stale |= pile->waits && pile->common.launch.size > size;
    for (uint32_t i = 0; i < profile->ranks.count; i++) {
        int status = offer(survey, &profile->ranks.items[i],
                           (uint32_t)(piece - pile->pieces.items), i);

        if (status < 0)
            return -1;
        seated |= status > 0;
    }
    if (stored || !seated)
        return 0;
    piece->paths = profile->tree.paths.count;
    piece->map = pile_absorb(pile, profile);
    return piece->map ? 0 : -1;
}

static int admit(void *context, size_t index, void *data, struct error *err)
{
    struct survey *survey = context;
    struct pile *pile = survey->pile;
    struct piece *piece = piece_at(pile, index);
    struct item *item = data;
    const char *id = item->profile.launch.id;
    const char *own_id = pile->common.launch.id;
    int status;

    if (!item->flaw.text[0] && id && own_id && strcmp(id, own_id) != 0)
        error_set(&item->flaw, "it belongs to the launch %s, and not to %s", id,
                  own_id);
    status = item->flaw.text[0]
                 ? pile_note_flaw(pile, piece->origin, &item->flaw)
                 : seat_ranks(survey, piece, &item->profile);
    if (survey->progress)
        survey->progress(SURVEY_SHARE * (double)(index + 1) /
                         (double)pile->pieces.count);
    return status < 0 ? error_set(err, "out of memory aligning the ranks") : 0;
}

static int by_rank(const void *a, const void *b)
{
    return ORDER(((const struct seat *)a)->rank,
                 ((const struct seat *)b)->rank);
}

static int open_books(struct survey *survey)
{
    struct pile *pile = survey->pile;

    SORT(&pile->seats, by_rank);
    schema_clear(&books_schema, &pile->colophon.books);
    ARRAY_EACH (seat, &pile->seats) {
        survey->any_stored |= is_stored(pile, seat);
        if (books_open(&pile->colophon.books, seat->rank, seat->start_unix_ns,
                       seat->wall_ns) < 0)
            return -1;
    }
    return 0;
}

static int join_calls(struct pile *pile, struct error *err)
{
    if (!pile->waits) {
        struct waits *waits = waits_create(pile->common.launch.size);
        struct pile_reader reader = {.visit = add_calls, .context = waits};
        int status = waits ? pile_read(pile, &reader, err)
                           : error_set(err, "out of memory");

        pile->waits = waits;
        if (status < 0)
            return -1;
    }
    if (waits_solve(pile->waits, &pile->colophon.warnings) < 0)
        return error_set(err, "out of memory joining the ranks' MPI calls");
    return 0;
}

static int run(struct survey *survey, struct error *err)
{
    struct pile *pile = survey->pile;
    const struct relay relay = {
        .count = pile->pieces.count,
        .item_size = sizeof(struct item),
        .stages = {{.run = decode}, {.run = admit, .in_order = true}},
        .release = release,
        .context = survey};

    if (setting_init(&survey->setting, &pile->common,
                     pile->results ? pile->colophon.books.accounts.items[0].rank
                                   : UINT32_MAX) < 0)
        return error_set(err, "out of memory listing nodes");
    if (relay_run(&relay, err) < 0)
        return -1;
    if (pile->seats.count == 0)
        return error_set(err, "%s",
                         pile->flaw.text[0]
                             ? pile->flaw.text
                             : "no rank has left data: the job has only just "
                               "started, or was killed at once");
    if (open_books(survey) < 0 ||
        (survey->any_stored && warnings_add_all(&pile->colophon.warnings,
                                                &pile->stored_warnings) < 0))
        return error_set(err, "out of memory listing ranks");
    if (survey->stale) {
        waits_destroy(pile->waits);
        pile->waits = NULL;
    }
    if (pile_regroup(pile, err) < 0)
        return -1;
    return join_calls(pile, err);
}

static bool is_one_result(const struct pile *pile)
{
    ARRAY_EACH (piece, &pile->pieces)
        if (piece->block.kind != BLOCK_RANKS)
            return false;
    return pile->results == 1;
}

int pile_survey(struct pile *pile, void (*progress)(double done),
                struct error *err)
{
    struct survey survey = {.pile = pile, .progress = progress};
    int status;

    if (is_one_result(pile))
        return warnings_add_all(&pile->colophon.warnings,
                                &pile->stored_warnings) < 0
                   ? error_set(err, "out of memory")
                   : 0;

    pile->digest.block.kind = 0;
    gethostname(survey.host, sizeof(survey.host) - 1);
    make_schemas(&survey);
    status = run(&survey, err);
    keys_clear(&survey.ranks);
    setting_finish(&survey.setting);
    return status;
}
