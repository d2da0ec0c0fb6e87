hpcprof_library(sampling . source unwinder probe_rows m)
