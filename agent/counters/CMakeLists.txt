hpcprof_library(counters . events source ${CMAKE_DL_LIBS})
install(FILES ${PROJECT_SOURCE_DIR}/common/plugin/hpcprof_plugin.h
        DESTINATION include)
