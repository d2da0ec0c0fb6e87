/* refusal.h - saying once per job why the application was not started. */
#ifndef HPCPROF_REFUSAL_H
#define HPCPROF_REFUSAL_H

#include "common/options/options.h"
#include "common/shipping/identity.h"

/* Print the sentence unless another rank prints the same. 'identity' may be
 * NULL. Returns 'status'.
 */
int refuse(const struct identity *identity, int status,
           const struct error *err);

#endif
