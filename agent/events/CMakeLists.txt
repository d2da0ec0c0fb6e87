hpcprof_library(events . model options ${CMAKE_DL_LIBS})
if(HAVE_PFM)
    # Loaded only for a name that needs it: its tables take megabytes.
    get_filename_component(pfm_folder ${PFM_LIBRARY} DIRECTORY)
    target_include_directories(events SYSTEM PRIVATE ${PFM_INCLUDE_DIR})
    target_compile_definitions(events PRIVATE HAVE_PFM
                               PFM_FOLDER="${pfm_folder}")
endif()
