hpcprof_library(symbols . model lib::dw lib::elf lib::uthash ${CMAKE_DL_LIBS})
