hpcprof_unit_tests(shipping leader rank)
