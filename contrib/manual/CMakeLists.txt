# Manual pages and shell completions, written from the table of options.

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "cross-compiling, so no manual pages or completions")
    return()
endif()

add_executable(write-manual main.c man.c completion.c)
target_link_libraries(write-manual options)

set(written "")
macro(hpcprof_write folder file)
    set(path ${PROJECT_BINARY_DIR}/share/${folder}/${file})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
    add_custom_command(OUTPUT ${path} COMMAND write-manual ${path} ${ARGN}
                       DEPENDS write-manual)
    install(FILES ${path} DESTINATION share/${folder})
    list(APPEND written ${path})
endmacro()

set(name ${HPCPROF_COMMAND_NAME})
hpcprof_write(man/man1 ${name}.1 man)
foreach(command report diff merge list doctor)
    hpcprof_write(man/man1 ${name}-${command}.1 man ${command})
endforeach()
hpcprof_write(bash-completion/completions ${name} bash)
hpcprof_write(zsh/site-functions _${name} zsh)
add_custom_target(manual ALL DEPENDS ${written})
