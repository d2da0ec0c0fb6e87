# The page's scripts are listed in the order in which they depend on each other.
set(page_scripts dom format table overview ranks heat flame details main)
list(TRANSFORM page_scripts REPLACE "(.+)" "\\1.js")
set(page_sources page.html page.css ${page_scripts})
list(TRANSFORM page_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
add_custom_command(OUTPUT page_source.c
    COMMAND ${CMAKE_COMMAND} "-DSCRIPTS=${page_scripts}"
            -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/page_source.c
            -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
    DEPENDS page/embed.cmake ${page_sources}
    VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(report STATIC ${sources} page_source.c)
target_link_libraries(report PUBLIC diff merger options lib::jansson m)
