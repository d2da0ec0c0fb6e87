hpcprof_library(attach . shipping perf_source sampling symbols node rt)
target_compile_definitions(attach PRIVATE BUILT_WITH_PMIX=$<BOOL:${HAVE_PMIX}>)

add_executable(hpcprof-attach main.c)
target_link_libraries(hpcprof-attach attach)
hpcprof_part(hpcprof-attach)
