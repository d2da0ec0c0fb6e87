# 'walker' needs libc alone and goes into the probe too.
hpcprof_library(walker .)
hpcprof_library(unwinder remote walker model lib::elf lib::unwind)
