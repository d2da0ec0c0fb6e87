# Each fuzz_NAME.c is a libFuzzer target; 'run' builds and runs them. Ordinary
# builds compile them too, so that they keep up with the code.
add_library(imaginary STATIC ../unit/probe/imaginary.c)
target_link_libraries(imaginary unwinder)
set(libraries report merger events options imaginary)
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)

if(NOT HPCPROF_SANITIZE MATCHES fuzzer)
    add_library(fuzz_targets OBJECT ${sources})
    target_link_libraries(fuzz_targets ${libraries})
    return()
endif()
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} ${libraries} -fsanitize=fuzzer)
endforeach()
