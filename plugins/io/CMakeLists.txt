add_library(plugin_io MODULE io.c)
set_target_properties(plugin_io PROPERTIES PREFIX "" OUTPUT_NAME io)
target_link_libraries(plugin_io PRIVATE base)
hpcprof_part(plugin_io counters)
