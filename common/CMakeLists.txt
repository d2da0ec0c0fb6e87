# base and options need libc alone, so that the launcher stays small.
hpcprof_library(base base)
hpcprof_library(options options base)
hpcprof_library(codec codec base lib::msgpack lib::zstd)
hpcprof_library(model model codec lib::uthash m)
add_subdirectory(shipping)
