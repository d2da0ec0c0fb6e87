add_library(probe_rows STATIC ${PROJECT_SOURCE_DIR}/common/tables/probe.c)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hpcprof-probe MODULE ${sources})
target_link_libraries(hpcprof-probe walker probe_rows pthread dl)
# Lazy binding would run the dynamic loader inside a signal handler.
target_link_options(hpcprof-probe PRIVATE LINKER:-z,now)
hpcprof_part(hpcprof-probe)
