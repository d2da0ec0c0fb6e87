# What is installed beside the programs, and the packages that cpack makes.

install(FILES README.md LICENSE DESTINATION share/doc/hpcprof)
install(DIRECTORY docs DESTINATION share/doc/hpcprof)
install(FILES contrib/modulefile DESTINATION share/modulefiles/hpcprof
        RENAME ${PROJECT_VERSION})

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "The hpcprof maintainers" CACHE STRING
    "Who answers for the packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libstdc++6) # loaded to demangle
include(CPack)
