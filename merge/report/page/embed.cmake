# Joins page.html, its style and SCRIPTS into the C file OUTPUT. The scripts are
# modules for the sake of their checkers; in the page they share one scope.

set(here ${CMAKE_CURRENT_LIST_DIR})
set(scripts "")
foreach(name ${SCRIPTS})
    file(READ ${here}/${name} script)
    string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
    string(REPLACE "\nexport " "\n" script "${script}")
    string(APPEND scripts "${script}")
endforeach()
file(READ ${here}/page.css style)
file(READ ${here}/page.html page)
string(REPLACE "/* page.css */" "${style}" page "${page}")
string(REPLACE "/* scripts */" "${scripts}" page "${page}")

string(HEX "${page}" bytes)
string(REGEX REPLACE "(................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "const unsigned char page_source[] = {\n${bytes}0};\n")
