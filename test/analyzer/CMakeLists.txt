tracecc_unit_test(test_fuzz analyzer)
