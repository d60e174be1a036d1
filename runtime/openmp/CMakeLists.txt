tracecc_sources(sources EXCEPT static_link)
tracecc_runtime_module(openmp-model SOURCES ${sources} LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(openmp-model_shared PRIVATE loader_shared)

set_source_files_properties(gomp/gate.c gomp/static_link.c ompt/static_loop.c PROPERTIES
  COMPILE_OPTIONS "${TRACECC_STUB_OPTIONS}")

# For a link with libgomp.a: an archive, and the linker's options that send the entry points there.
tracecc_archive(tracecc-static-gomp gomp/static_link.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS gomp/entries.def)
file(STRINGS gomp/entries.def wraps REGEX "^(ENTRY|LATE_ENTRY|LOCK)")
list(TRANSFORM wraps REPLACE "^[A-Z_]+\\(([^,]+),.*" "--wrap=\\1\n")
string(JOIN "" wraps ${wraps})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/share/tracecc/static-gomp.options CONTENT "${wraps}")
install(FILES ${PROJECT_BINARY_DIR}/share/tracecc/static-gomp.options DESTINATION share/tracecc)
