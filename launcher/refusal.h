/* refusal.h - saying once per job why the application was not started. */
#ifndef HPCPROF_REFUSAL_H
#define HPCPROF_REFUSAL_H

#include "common/base/error.h"
#include "common/shipping/identity.h"

/* As env's. */
#define EXIT_USAGE 125
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

/* Print the sentence unless another rank prints the same. 'identity' may be
 * NULL. Returns 'status'.
 */
int refuse(const struct identity *identity, int status,
           const struct error *err);

#endif
