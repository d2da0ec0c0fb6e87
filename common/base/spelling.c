/* spelling.c - finding the word that a user probably meant. */
#include "common/base/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LONGEST sizeof(((struct spelling *)0)->best)

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* Edit distance, in which swapping two neighbours is one edit. */
static size_t distance(const char *a, size_t a_length, const char *b,
                       size_t b_length)
{
    uint8_t cost[LONGEST][LONGEST];

    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            unsigned best = (unsigned)(i + j);

            if (i > 0 && j > 0)
                best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) &&
                alike(a[i - 2], b[j - 1]))
                best = least(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[a_length][b_length];
}

void spelling_offer(struct spelling *spelling, const char *candidate)
{
    size_t typed = strlen(spelling->typed);
    size_t length = strlen(candidate);
    size_t edits;

    if (typed >= LONGEST || length >= LONGEST)
        return;
    edits = distance(spelling->typed, typed, candidate, length);
    if (typed >= 3 && strncasecmp(spelling->typed, candidate, typed) == 0)
        edits = least((unsigned)edits, 1);
    if (edits > (typed + 2) / 3 ||
        (spelling->best[0] && edits >= spelling->distance))
        return;
    memcpy(spelling->best, candidate, length + 1);
    spelling->distance = edits;
}
