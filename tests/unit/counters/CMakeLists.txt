# The plugins are compiled in, so that the sanitizers see them.
add_library(counter_plugins STATIC ${PROJECT_SOURCE_DIR}/plugins/io/io.c
            ${PROJECT_SOURCE_DIR}/plugins/network/network.c
            ${PROJECT_SOURCE_DIR}/plugins/energy/energy.c)
target_link_libraries(counter_plugins PUBLIC base)
hpcprof_unit_tests(node counter_plugins)
if(HAVE_PFM)
    target_compile_definitions(counters_test_events PRIVATE TEST_PFM)
endif()
