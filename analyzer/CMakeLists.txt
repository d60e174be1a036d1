find_package(ZLIB REQUIRED)

add_library(analyzer STATIC
  command.c
  header.c
  labels.c
  lines.c
  output.c
  parser.c
  reader.c
  scanner.c
  stragglers.c
  trace.c
  check.c
  settings.c
)
target_link_libraries(analyzer PRIVATE profile settings)
target_link_libraries(analyzer PUBLIC PkgConfig::GLIB ZLIB::ZLIB Threads::Threads m)

add_executable(traceprv main.c)
target_link_libraries(traceprv PRIVATE analyzer)
install(TARGETS traceprv)
