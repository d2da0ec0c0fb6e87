/* routes.c - a cache from a message's arguments to its channel. */
#include "plugins/mpi/abi/routes.h"

#include <string.h>

struct route routes[2][1 << ROUTE_BITS];

void routes_forget(void)
{
    memset(routes, 0, sizeof(routes));
}
