tracecc_unit_test(test_map)
target_sources(mpi_test_map PRIVATE ${PROJECT_SOURCE_DIR}/runtime/mpi/common/handle_map.c)
