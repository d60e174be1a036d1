tracecc_unit_test(test_scanners rewriter)
target_compile_definitions(instrumenter_test_scanners PRIVATE CASES="${PROJECT_SOURCE_DIR}/test/cases/openmp")
