tracecc_unit_test(fuzz analyzer)
tracecc_unit_test(profiles profile settings)
