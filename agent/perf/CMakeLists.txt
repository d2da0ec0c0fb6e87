hpcprof_library(perf_source . counters unwinder)
