tracecc_unit_test(test_scanners instrumenter)
target_compile_definitions(instrumenter_test_scanners PRIVATE CASES="${PROJECT_SOURCE_DIR}/test/cases/openmp")
