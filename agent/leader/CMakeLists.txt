find_package(Threads REQUIRED)
hpcprof_library(leader . shipping symbols node Threads::Threads)

add_executable(hpcprof-leader main.c)
target_link_libraries(hpcprof-leader leader)
hpcprof_part(hpcprof-leader)
