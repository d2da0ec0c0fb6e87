add_library(probe_tree STATIC ${PROJECT_SOURCE_DIR}/agent/probe/tree.c)
hpcprof_unit_tests(sampling probe_tree pthread dl)
