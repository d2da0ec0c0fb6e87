hpcprof_library(waits . model m)
