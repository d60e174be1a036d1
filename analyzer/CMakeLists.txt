find_package(ZLIB REQUIRED)

tracecc_library(analyzer EXCEPT "/(main|server|view_server).c"
  USES profile settings writer tools_common PkgConfig::GLIB ZLIB::ZLIB m)

pkg_check_modules(JANSSON IMPORTED_TARGET jansson)
add_feature_info(Jansson JANSSON_FOUND "traceprv compare")
if(JANSSON_FOUND)
  target_link_libraries(analyzer PUBLIC PkgConfig::JANSSON)
  set_source_files_properties(analyses/compare/profile_json.c PROPERTIES COMPILE_DEFINITIONS WITH_JANSSON)
endif()

# The report's page is part of the program.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS report/page/*)
set_source_files_properties(report/page.c PROPERTIES OBJECT_DEPENDS "${page_files}"
  COMPILE_DEFINITIONS PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/report/page")

tracecc_program(traceprv bin commands/main.c USES analyzer)

pkg_check_modules(MICROHTTPD IMPORTED_TARGET libmicrohttpd>=0.9.71)
add_feature_info(libmicrohttpd MICROHTTPD_FOUND "traceprv view")
if(MICROHTTPD_FOUND)
  tracecc_program(view-server libexec/tracecc commands/view_server.c viewer/server.c
    USES analyzer PkgConfig::MICROHTTPD)
endif()

add_subdirectory(cfgs)
