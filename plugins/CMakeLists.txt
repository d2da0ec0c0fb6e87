foreach(plugin mpi io network energy)
    add_subdirectory(${plugin})
endforeach()
