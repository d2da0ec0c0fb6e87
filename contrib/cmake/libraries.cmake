# The libraries that hpcprof uses, each as a target lib::NAME. HAVE_NAME tells
# both CMake and C whether an optional one is there.

find_package(PkgConfig QUIET)

# hpcprof_find(NAME PACKAGE HEADER LIBRARY [COST]): without a COST, which says
# what is lost without it, the library is required. PACKAGE and LIBRARY may list
# several names.
function(hpcprof_find name package header library)
    string(TOUPPER ${name} upper)
    if(ARGN)
        option(HPCPROF_WITH_${upper} "Use ${name} if it is there" ON)
    endif()
    if(NOT ARGN OR HPCPROF_WITH_${upper})
        if(PKG_CONFIG_FOUND AND NOT CMAKE_CROSSCOMPILING)
            pkg_search_module(PC_${upper} QUIET ${package})
        endif()
        find_path(${upper}_INCLUDE_DIR ${header}
                  HINTS ${PC_${upper}_INCLUDE_DIRS})
        set(found ${${upper}_INCLUDE_DIR})
        if(library AND found)
            find_library(${upper}_LIBRARY NAMES ${library}
                         HINTS ${PC_${upper}_LIBRARY_DIRS})
            set(found ${${upper}_LIBRARY})
        endif()
    endif()

    add_library(lib::${name} INTERFACE IMPORTED GLOBAL)
    if(found)
        message(STATUS "${name}: ${found}")
        set_target_properties(lib::${name} PROPERTIES
            INTERFACE_INCLUDE_DIRECTORIES ${${upper}_INCLUDE_DIR}
            INTERFACE_LINK_LIBRARIES "${${upper}_LIBRARY}"
            INTERFACE_COMPILE_DEFINITIONS HAVE_${upper})
        set(HAVE_${upper} ON PARENT_SCOPE)
    elseif(ARGN)
        message(STATUS "${name}: missing, so ${ARGN}")
    else()
        message(FATAL_ERROR "hpcprof needs ${name} (${header}). Install it, "
                            "or add its prefix to CMAKE_PREFIX_PATH.")
    endif()
endfunction()

hpcprof_find(msgpack "msgpack-c;msgpack" msgpack.h "msgpack-c;msgpackc")
hpcprof_find(zstd libzstd zstd.h zstd)
hpcprof_find(jansson jansson jansson.h jansson)
hpcprof_find(uthash uthash uthash.h "")
hpcprof_find(elf libelf libelf.h elf)
hpcprof_find(dw libdw elfutils/libdw.h dw)
# hwloc 1, which will not do, lacks this header.
hpcprof_find(hwloc hwloc hwloc/shmem.h hwloc
             "ranks are not placed on cores and NUMA domains")
hpcprof_find(pmix pmix pmix.h pmix
             "jobs on several nodes need a shared directory")
hpcprof_find(unwind libunwind-generic libunwind.h unwind-generic
             "fewer stacks of sleeping and attached threads are whole")
hpcprof_find(pfm libpfm perfmon/pfmlib.h pfm
             "-e takes perf's generic and raw events only")
hpcprof_find(cmocka cmocka cmocka.h cmocka "no unit tests are built")
