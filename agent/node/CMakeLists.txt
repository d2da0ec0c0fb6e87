hpcprof_library(node . counters lib::hwloc)
