find_package(ZLIB REQUIRED)

tracecc_library(analyzer EXCEPT "/(main|merge_mpi).c"
  USES profile settings writer tools_common PkgConfig::GLIB ZLIB::ZLIB m)

# The report's page is part of the program.
file(GLOB page_files CONFIGURE_DEPENDS report/page/*)
set_source_files_properties(report/page.c PROPERTIES OBJECT_DEPENDS "${page_files}"
  COMPILE_DEFINITIONS PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/report/page")

add_executable(traceprv commands/main.c)
target_link_libraries(traceprv PRIVATE analyzer)
set_target_properties(traceprv PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS traceprv)

add_subdirectory(cfgs)

if(TRACECC_MPI)
  add_executable(merge-mpi commands/merge_mpi.c ${PROJECT_SOURCE_DIR}/paraver-writer/workers/mpi_transport.c)
  target_link_libraries(merge-mpi PRIVATE analyzer MPI::MPI_C)
  set_target_properties(merge-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/tracecc
    INSTALL_RPATH $ORIGIN/../../lib)
  install(TARGETS merge-mpi DESTINATION libexec/tracecc)
endif()
