/* tally.c - a value's spread over ranks. */
#include "merge/analysis/tally.h"

void tally_fold(struct tally *tally)
{
    if (tally->ranks == 1 || tally->value < tally->min)
        tally->min = tally->value;
    if (tally->ranks == 1 || tally->value > tally->max) {
        tally->max = tally->value;
        tally->max_rank = tally->rank;
    }
    tally->sum += tally->value;
    tally->value = 0;
}

struct spread tally_spread(const struct tally *tally, size_t population,
                           double scale)
{
    struct tally whole = *tally;

    if (whole.ranks == 0)
        return (struct spread){.min = NAN, .mean = NAN, .max = NAN, .sum = NAN};
    tally_fold(&whole);
    if (population > whole.ranks)
        whole.min = 0;
    else
        population = whole.ranks;
    return (struct spread){.min = whole.min * scale,
                           .mean = whole.sum * scale / (double)population,
                           .max = whole.max * scale,
                           .sum = whole.sum * scale,
                           .max_rank = whole.max_rank};
}

void add_count(int64_t *sum, int64_t term)
{
    if (term < 0)
        return;
    if (*sum < 0)
        *sum = term;
    else if (__builtin_add_overflow(*sum, term, sum))
        *sum = INT64_MAX;
}

int text_set(char **to, const char *from)
{
    char *copy = from ? strdup(from) : NULL;

    if (from && !copy)
        return -1;
    free(*to);
    *to = copy;
    return 0;
}
