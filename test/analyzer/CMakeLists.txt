tracecc_unit_test(test_fuzz analyzer)
tracecc_unit_test(test_model analyzer)
tracecc_unit_test(test_scratch analyzer)
