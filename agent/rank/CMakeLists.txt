hpcprof_library(rank . shipping source events counters sampling perf_source
                mpi_source rt)

add_executable(hpcprof-agent main.c)
target_link_libraries(hpcprof-agent rank)
hpcprof_part(hpcprof-agent)
