hpcprof_unit_tests(merger)
