find_package(ZLIB REQUIRED)

add_library(analyzer STATIC
  assessment.c
  caveats.c
  clipper.c
  efficiency.c
  findings.c
  metrics.c
  prose.c
  usage.c
  waits.c
  command.c
  excerpt.c
  histogram.c
  matrix.c
  region.c
  sums.c
  view.c
  header.c
  labels.c
  lines.c
  output.c
  parser.c
  profiler.c
  reader.c
  scanner.c
  snapshots.c
  stragglers.c
  trace.c
  check.c
  cut.c
  export.c
  filter.c
  report.c
  stats.c
  suggestion.c
  timeline.c
  merge.c
  ${PROJECT_SOURCE_DIR}/runtime/core/launcher.c
  profile.c
  settings.c
)
target_link_libraries(analyzer PRIVATE profile profile_files settings writer)
target_link_libraries(analyzer PUBLIC PkgConfig::GLIB ZLIB::ZLIB Threads::Threads m)

# The report's page is part of the program.
file(GLOB page_files CONFIGURE_DEPENDS page/*)
set_source_files_properties(report.c PROPERTIES OBJECT_DEPENDS "${page_files}"
  COMPILE_DEFINITIONS PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/page")

add_executable(traceprv main.c)
target_link_libraries(traceprv PRIVATE analyzer)
set_target_properties(traceprv PROPERTIES BUILD_RPATH $ORIGIN/../lib INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS traceprv)

file(GLOB paraver_configurations CONFIGURE_DEPENDS cfgs/*.cfg)
tracecc_install_files(share/tracecc/cfgs ${paraver_configurations})

if(TRACECC_MPI)
  add_executable(merge-mpi merge_mpi.c ${PROJECT_SOURCE_DIR}/runtime/mpi/transport.c)
  target_link_libraries(merge-mpi PRIVATE analyzer MPI::MPI_C)
  set_target_properties(merge-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/tracecc
    BUILD_RPATH $ORIGIN/../../lib INSTALL_RPATH $ORIGIN/../../lib INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS merge-mpi DESTINATION libexec/tracecc)
endif()
