tracecc_unit_test(test_description)
target_sources(pomp2_test_description PRIVATE ${PROJECT_SOURCE_DIR}/runtime/core/code/description.c)
