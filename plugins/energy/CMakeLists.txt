add_library(plugin_energy MODULE energy.c)
set_target_properties(plugin_energy PROPERTIES PREFIX "" OUTPUT_NAME energy)
target_link_libraries(plugin_energy PRIVATE base)
hpcprof_part(plugin_energy counters)
