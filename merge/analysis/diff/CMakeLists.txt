hpcprof_library(diff . analysis)
