option(TRACECC_WITH_OPENACC "Trace OpenACC, which needs no header to build" ON)

if(TRACECC_WITH_OPENACC)
  tracecc_runtime_module(openacc SOURCES openacc.c OBJECTS call_stack SHARED_ONLY)
  target_link_libraries(openacc_shared PRIVATE loader_shared)
endif()
add_feature_info(OpenACC TRACECC_WITH_OPENACC "OpenACC's constructs and data movement, with GCC")
