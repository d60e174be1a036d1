tracecc_runtime_module(extrae SOURCES api.c label_file.c)
target_compile_definitions(extrae_objects PRIVATE TRACECC)
target_link_libraries(extrae_shared PRIVATE api_shared)
tracecc_install_files(include include/extrae.h include/extrae_types.h include/extrae_user_events.h
  include/extrae_version.h)
tracecc_fortran_module(extrae_module include/extrae_module.f90)
