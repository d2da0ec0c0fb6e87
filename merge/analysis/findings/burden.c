/* burden.c - a loss that each rank bears by itself, and who bears most. */
#include "merge/analysis/findings/burden.h"

struct burden burden_weigh(struct inquiry *inquiry,
                           double (*borne)(const struct facts *facts))
{
    struct burden burden = {0};
    double most = 0;
    double count = 0;

    ARRAY_EACH (facts, &inquiry->ranks) {
        double value = borne(facts);

        if (value > 0)
            burden.sum += value;
        if (value > most) {
            most = value;
            burden.worst = facts;
        }
    }
    ARRAY_EACH (facts, &inquiry->ranks) {
        double value = borne(facts);

        if (value > 0 && value >= most / 3) {
            inquiry_list(inquiry, &burden.ranks, facts->rank);
            burden.mean += (value - burden.mean) / ++count;
        }
    }
    return burden;
}
