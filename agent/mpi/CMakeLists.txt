hpcprof_library(mpi_source . source)
