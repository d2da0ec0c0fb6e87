/* records.c - the sampled MPI calls of a made-up rank. */
#include "tests/bench/synth/synth.h"

#define STEP_NS (WINDOW_S * 1e9 / STEPS)
#define ALL_RANKS UINT32_MAX

/* A channel has one operation a step, and keeps those with the least draws. */
static struct mpi_record *add_record(struct rank *rank, uint32_t channel,
                                     uint32_t index, double end_share,
                                     double busy_share)
{
    struct mpi_record *record =
        schema_push(&mpi_record_schema, &rank->mpi.sample.records);
    uint64_t noise = hash_mix((uint64_t)channel << 32 | index);
    double least = (index + draw(channel, index)) / STEPS;
    /* A stride that is prime to STEPS meets no step twice. */
    uint64_t step =
        (hash_mix(channel) % STEPS + UINT64_C(7919) * index) % STEPS;

    if (!record)
        return NULL;
    record->key = (uint64_t)(least * 0x1p32) << 32 | (uint32_t)noise;
    record->flags = RECORD_DECIDES;
    record->end_ns = rank->mpi.window_start_ns +
                     (int64_t)(((double)step + end_share) * STEP_NS +
                               300 * draw(rank->rank, index));
    record->busy_ns =
        (int64_t)(busy_share * STEP_NS + 300 * draw(noise, rank->rank));
    record->weight_ns = (int64_t)STEP_NS + record->busy_ns;
    record->post_ago_ns = record->busy_ns;
    record->resume_ago_ns = record->busy_ns;
    record->prior_peer = NO_RANK;
    record->step_site = SITE_ID(CALL_WAIT);
    return record;
}

static int add_step(const struct model *model, struct rank *rank,
                    uint32_t index)
{
    uint32_t left = (rank->rank + model->size - 1) % model->size;
    double work_share = model_work_share(model, rank->rank);
    struct mpi_record *record =
        add_record(rank, rank->rank, index, EXCHANGE_SHARE, EXCHANGE_SHARE);

    if (!record)
        return -1;
    record->role = RECORD_SEND;
    record->site = SITE_ID(CALL_SEND);
    record->peer = (int32_t)((rank->rank + 1) % model->size);

    record = add_record(rank, left, index, 2 * EXCHANGE_SHARE, EXCHANGE_SHARE);
    if (!record)
        return -1;
    record->role = RECORD_RECEIVE;
    record->site = SITE_ID(CALL_WAIT);
    record->peer = (int32_t)left;
    record->post_ago_ns = record->resume_ago_ns =
        (int64_t)(2 * EXCHANGE_SHARE * STEP_NS);

    record = add_record(rank, ALL_RANKS, index, 1,
                        1 - 2 * EXCHANGE_SHARE - work_share);
    if (!record)
        return -1;
    record->role = RECORD_N_TO_N;
    record->flags |= RECORD_SYNCHRONISES;
    record->site = SITE_ID(CALL_ALLREDUCE);
    record->peer = (int32_t)model->size;
    record->weight_ns = (int64_t)STEP_NS;
    record->prior_site = SITE_ID(CALL_WAIT);
    record->prior_peer = (int32_t)left;
    record->prior_ns = (int64_t)(EXCHANGE_SHARE * STEP_NS);
    record->prior_ago_ns = (int64_t)((1 - 2 * EXCHANGE_SHARE) * STEP_NS);
    return 0;
}

int records_make(const struct model *model, struct rank *rank)
{
    uint32_t steps = mpi_sample_capacity(model->size) / CALL_COUNT;

    rank->mpi.sample.threshold_ns = (int64_t)(STEP_NS * STEPS / steps);
    for (uint32_t i = 0; i < steps; i++)
        if (add_step(model, rank, i) < 0)
            return -1;
    return 0;
}
