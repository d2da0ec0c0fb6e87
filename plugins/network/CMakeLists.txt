add_library(plugin_network MODULE network.c)
set_target_properties(plugin_network PROPERTIES PREFIX "" OUTPUT_NAME network)
target_link_libraries(plugin_network PRIVATE base)
hpcprof_part(plugin_network counters)
