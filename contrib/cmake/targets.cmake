# How every target is compiled, and where it goes. The build directory has the
# shape of an installation, so hpcprof runs from it.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(HPCPROF_PARTS lib/hpcprof)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE HPCPROF_VERSION="${PROJECT_VERSION}"
                        HPCPROF_COMMAND="${HPCPROF_COMMAND_NAME}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral
    "$<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes;-Wstrict-prototypes>"
    $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>)
# Older gcc misfires where a designated initialiser holds atomic_load().
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 11)
    add_compile_options(-Wno-missing-field-initializers)
endif()
# A damaged result can hold any numbers, and their sums must stay defined.
add_compile_options(-fwrapv)
add_link_options(LINKER:--as-needed)
if(HPCPROF_WERROR)
    add_compile_options(-Werror)
endif()
if(HPCPROF_SANITIZE)
    add_compile_options(-fsanitize=${HPCPROF_SANITIZE}
                        -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${HPCPROF_SANITIZE})
endif()

# hpcprof_library(NAME FOLDER [DEPENDENCY...]): a static library of the C files
# in FOLDER, but for main.c.
function(hpcprof_library name folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$")
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# hpcprof_part(TARGET [FOLDER]): a program or library for install_find().
function(hpcprof_part target)
    set(folder ${HPCPROF_PARTS}/${ARGN})
    set_target_properties(${target} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    install(TARGETS ${target} DESTINATION ${folder})
endfunction()
