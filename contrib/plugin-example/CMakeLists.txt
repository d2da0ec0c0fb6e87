# A counter plugin, built outside hpcprof's tree:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
#   HPCPROF_PLUGIN_PATH=$PWD/build hpcprof --stat ./app
cmake_minimum_required(VERSION 3.18)
project(hpcprof-plugin-example C)

find_path(HPCPROF_INCLUDE_DIR hpcprof_plugin.h REQUIRED)

add_library(vm MODULE vm.c)
set_target_properties(vm PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
target_include_directories(vm PRIVATE ${HPCPROF_INCLUDE_DIR})
