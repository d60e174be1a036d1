tracecc_unit_test(test_scanners rewriter)
target_compile_definitions(instrumenter_test_scanners PRIVATE CASES="${PROJECT_SOURCE_DIR}/test/cases/openmp")
tracecc_unit_test(test_description)
target_sources(instrumenter_test_description PRIVATE ${PROJECT_SOURCE_DIR}/pomp2/description.c)
