find_package(ZLIB REQUIRED)

tracecc_library(analyzer EXCEPT /main.c
  USES profile settings writer tools_common PkgConfig::GLIB ZLIB::ZLIB m)

# The report's page is part of the program.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS report/page/*)
set_source_files_properties(report/page.c PROPERTIES OBJECT_DEPENDS "${page_files}"
  COMPILE_DEFINITIONS PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/report/page")

tracecc_program(traceprv bin commands/main.c USES analyzer)

add_subdirectory(cfgs)
