foreach(plugin mpi io network energy)
    hpcprof_subdirectory(${plugin})
endforeach()
