tracecc_runtime_module(extrae SOURCES api.c label_file.c locations.c numbering.c registered_types.c
  virtual_threads.c)
target_compile_definitions(extrae_objects PRIVATE TRACECC)
target_link_libraries(extrae_shared PRIVATE api_shared)
tracecc_install_files(include include/extrae.h include/extrae_types.h include/extrae_user_events.h
  include/extrae_version.h include/extrae_internals.h)
# The name is Extrae's. The file is Fortran, which the tools for C must not take for theirs.
configure_file(include/extraef_user_events.inc ${PROJECT_BINARY_DIR}/include/extraef_user_events.h COPYONLY)
install(FILES ${PROJECT_BINARY_DIR}/include/extraef_user_events.h DESTINATION include)
tracecc_fortran_module(extrae_module include/extrae_module.f90)
