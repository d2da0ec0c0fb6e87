cmake_minimum_required(VERSION 3.18)
project(hpcprof VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Says what a parallel job wasted, where, and why")

option(HPCPROF_WERROR "Treat warnings as errors" OFF)
option(HPCPROF_TESTS "Build the tests, if cmocka is there" ON)
set(HPCPROF_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
set(HPCPROF_COMMAND_NAME hpcprof CACHE STRING "The installed command's name")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

include(contrib/cmake/targets.cmake)
include(contrib/cmake/libraries.cmake)

add_subdirectory(common)
foreach(part agent plugins merge launcher)
    add_subdirectory(${part})
endforeach()
add_subdirectory(contrib/manual)
include(contrib/cmake/packaging.cmake)
if(HPCPROF_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
