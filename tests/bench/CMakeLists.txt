add_subdirectory(synth)
