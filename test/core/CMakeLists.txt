tracecc_unit_test(test_threads THREADED core_objects merger modes profile profile_files writer settings)
