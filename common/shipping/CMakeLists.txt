# The launcher takes from this library only what needs no more than libc.
hpcprof_library(shipping . options model)
