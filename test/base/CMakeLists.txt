tracecc_unit_test(test_decimal)
tracecc_unit_test(test_ranges base)
