hpcprof_library(launcher . shipping options)

add_executable(hpcprof main.c)
target_link_libraries(hpcprof launcher)
set_target_properties(hpcprof PROPERTIES
    OUTPUT_NAME ${HPCPROF_COMMAND_NAME}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS hpcprof DESTINATION bin)
