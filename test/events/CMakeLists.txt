tracecc_unit_test(test_types events)
