hpcprof_library(source . model options)
foreach(part unwind probe sampling symbols mpi events counters perf node
             attach rank leader carrier)
    add_subdirectory(${part})
endforeach()
