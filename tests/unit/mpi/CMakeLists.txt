hpcprof_unit_tests(waits mpi_source)
