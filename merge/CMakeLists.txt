# Dependencies run one way: report, merger, findings, analysis.
add_subdirectory(waits)
add_subdirectory(analysis)
add_subdirectory(analysis/findings)
add_subdirectory(analysis/diff)

find_package(Threads REQUIRED)
hpcprof_library(merger . findings waits Threads::Threads)
add_subdirectory(report)

add_executable(hpcprof-merge main.c)
target_link_libraries(hpcprof-merge report merger options)
hpcprof_part(hpcprof-merge)
