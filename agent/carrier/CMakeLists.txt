find_package(Threads REQUIRED)
hpcprof_library(carrier . shipping lib::pmix Threads::Threads)

add_executable(hpcprof-carrier main.c)
target_link_libraries(hpcprof-carrier carrier)
hpcprof_part(hpcprof-carrier)
