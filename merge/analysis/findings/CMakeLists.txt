hpcprof_library(findings . analysis m)
