hpcprof_unit_tests(symbols)
# The test names its own code, whatever the build type.
target_compile_options(symbols_test_symbols PRIVATE -g)
