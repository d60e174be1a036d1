tracecc_sources(sources)
tracecc_runtime_module(loader SOURCES ${sources} LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(rebind.c PROPERTIES COMPILE_OPTIONS "${TRACECC_STUB_OPTIONS}")
