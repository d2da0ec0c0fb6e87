hpcprof_library(analysis . model)
