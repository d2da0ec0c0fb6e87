hpcprof_unit_tests(model options)
