tracecc_runtime_module(functions SOURCES address.c estimate.c hooks.c jumps.c jump_target.c throttle.c)
tracecc_install_files(include/tracecc include/tracecc/functions.h)
tracecc_archive(tracecc-forwarders forwarders.c)
target_sources(tracecc-glue PRIVATE jump_wrappers.c)

set_source_files_properties(jump_interceptors.c PROPERTIES COMPILE_OPTIONS "${TRACECC_STUB_OPTIONS}")
tracecc_runtime_module(switches SHARED_ONLY SOURCES jump_interceptors.c LIBRARIES ${CMAKE_DL_LIBS})
target_link_libraries(switches_shared PRIVATE functions_shared)
