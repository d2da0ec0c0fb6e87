hpcprof_unit_tests(report)

# For the tests that drive the page of a job too large to run.
add_executable(made_page tool/made_page.c)
target_link_libraries(made_page report_support)
set_target_properties(made_page PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
