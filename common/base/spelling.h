/* spelling.h - finding the word that a user probably meant. */
#ifndef HPCPROF_SPELLING_H
#define HPCPROF_SPELLING_H

#include <stddef.h>

/* Set 'typed', zero the rest, and offer each candidate in turn. */
struct spelling {
    const char *typed;
    char best[128]; /* empty while no candidate is close */
    size_t distance;
};

/* Letter case is ignored. */
void spelling_offer(struct spelling *spelling, const char *candidate);

#endif
