add_executable(hpcprof-synth main.c model.c node.c records.c)
target_link_libraries(hpcprof-synth merger leader)
set_target_properties(hpcprof-synth PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bench)
