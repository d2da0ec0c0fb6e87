# The shim, which is preloaded, and a plugin for each MPI's ABI.

set(HPCPROF_MPI_COMPILERS "" CACHE STRING
    "C compiler wrappers of further MPIs to build plugins for")
option(HPCPROF_WITH_MPI "Build plugins for the MPIs on the PATH" ON)
find_program(AWK awk REQUIRED)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(made ${CMAKE_CURRENT_BINARY_DIR})

function(generate output file)
    add_custom_command(OUTPUT ${file} DEPENDS calls.txt generate.awk VERBATIM
        COMMAND ${AWK} -v output=${output} -f ${here}/generate.awk
                ${here}/calls.txt > ${file}.new
        COMMAND ${CMAKE_COMMAND} -E rename ${file}.new ${file})
endfunction()
generate(calls calls.def)
generate(entries entries.c)
generate(wrappers wrappers.c)
add_custom_target(mpi_generated DEPENDS calls.def entries.c wrappers.c)

# These run inside programs that were not built with a sanitizer.
function(mpi_library target kind)
    add_library(${target} ${kind} ${ARGN})
    add_dependencies(${target} mpi_generated)
    target_include_directories(${target} PRIVATE ${made})
    target_compile_options(${target} PRIVATE -fexceptions -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
    target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS} pthread)
endfunction()

file(GLOB shim CONFIGURE_DEPENDS shim/*.c)
mpi_library(hpcprof-mpi MODULE ${shim} ${made}/entries.c)
# Its two thousand trivial functions would take most of the build's time.
set_source_files_properties(${made}/entries.c PROPERTIES
                            COMPILE_OPTIONS "-O1;-g0;-foptimize-sibling-calls")
target_link_options(hpcprof-mpi PRIVATE
                    LINKER:--version-script=${here}/shim/exports.map)
hpcprof_part(hpcprof-mpi)

# Sets mpi_include, mpi_file and mpi_title, or leaves mpi_file empty.
function(identify_mpi compiler)
    set(mpi_file "" PARENT_SCOPE)
    execute_process(COMMAND ${compiler} -E ${here}/identify/main.c
                    OUTPUT_VARIABLE text ERROR_QUIET)
    if(NOT text MATCHES "\"([^\"\n]*)/mpi\\.h\"")
        return()
    endif()
    set(mpi_include ${CMAKE_MATCH_1} PARENT_SCOPE)
    file(REMOVE ${made}/identify)
    execute_process(COMMAND ${compiler} -D_GNU_SOURCE ${here}/identify/main.c
                            -o ${made}/identify -ldl OUTPUT_QUIET ERROR_QUIET)
    execute_process(COMMAND ${made}/identify TIMEOUT 30 ERROR_QUIET
                    OUTPUT_VARIABLE identity RESULT_VARIABLE failed)
    if(NOT failed)
        list(GET identity 0 file)
        list(GET identity 1 title)
        set(mpi_file ${file} PARENT_SCOPE)
        set(mpi_title ${title} PARENT_SCOPE)
    endif()
endfunction()

set(compilers ${HPCPROF_MPI_COMPILERS})
if(HPCPROF_WITH_MPI AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND compilers mpicc.openmpi mpicc.mpich mpicc)
endif()

file(GLOB sources CONFIGURE_DEPENDS abi/*.c recorder/*.c)
# A wrapper is half as fast if it cannot inline across files.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_FLAGS "-flto -Werror")
set(CMAKE_REQUIRED_QUIET ON)
check_c_source_compiles("int main(void) { return 0; }" HAVE_LTO)
add_custom_target(mpi-plugins)
set(plugins "")
foreach(compiler ${compilers})
    identify_mpi(${compiler})
    if(NOT mpi_file AND compiler IN_LIST HPCPROF_MPI_COMPILERS)
        message(FATAL_ERROR "${compiler} cannot build and run an MPI program")
    endif()
    string(REGEX REPLACE "^lib|\\.so" "" name "${mpi_file}")
    string(TOLOWER "hpcprof-mpi-${mpi_title}-${name}" plugin)
    string(REGEX REPLACE "[^a-z0-9]+" "-" plugin ${plugin})
    if(NOT mpi_file OR plugin IN_LIST plugins)
        continue()
    endif()
    message(STATUS "MPI: ${mpi_file}, through ${compiler}")
    list(APPEND plugins ${plugin})
    mpi_library(${plugin} MODULE ${sources} ${made}/wrappers.c)
    target_include_directories(${plugin} SYSTEM PRIVATE ${mpi_include})
    # Wide loads of fields that were just stored one by one stall the CPU.
    target_compile_options(${plugin} PRIVATE -fno-tree-slp-vectorize)
    if(HAVE_LTO)
        target_compile_options(${plugin} PRIVATE -flto)
        target_link_options(${plugin} PRIVATE -flto
                            $<$<C_COMPILER_ID:GNU>:-flto-partition=none>)
    endif()
    target_compile_definitions(${plugin} PRIVATE
        BUILT_FOR_FILE="${mpi_file}" BUILT_FOR_TITLE="${mpi_title}")
    set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                          ${PROJECT_BINARY_DIR}/${HPCPROF_PARTS}/mpi)
    install(TARGETS ${plugin} DESTINATION ${HPCPROF_PARTS}/mpi
            COMPONENT mpi-plugins)
    add_dependencies(mpi-plugins ${plugin})
endforeach()
if(NOT plugins)
    message(STATUS "MPI: missing, so time in MPI is estimated from samples")
endif()
