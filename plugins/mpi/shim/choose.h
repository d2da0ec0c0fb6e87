/* choose.h - picking the plugin for the MPI library that has just started. */
#ifndef HPCPROF_MPI_CHOOSE_H
#define HPCPROF_MPI_CHOOSE_H

#include "plugins/mpi/plugin.h"

/* Describe the library that holds 'init', its PMPI_Init, in 'host'. */
bool choose_describe(struct mpi_host *host, const void *init);

/* The first installed plugin that accepts the library; NULL if none does. */
const struct mpi_plugin *choose_plugin(const struct mpi_host *host);

#endif
