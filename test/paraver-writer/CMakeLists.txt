file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/sample-v1.tar.gz DESTINATION ${CMAKE_CURRENT_BINARY_DIR})
add_compile_definitions(SAMPLE="${CMAKE_CURRENT_BINARY_DIR}/sample-v1")

tracecc_unit_test(test_workers THREADED writer settings)
if(TRACECC_WITH_TOOLS)
  tracecc_unit_test(test_fuzz analyzer)
endif()
