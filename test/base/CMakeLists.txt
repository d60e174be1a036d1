tracecc_unit_test(test_decimal)
tracecc_unit_test(test_ranges base)
tracecc_unit_test(test_containers base)
tracecc_unit_test(test_output base)
