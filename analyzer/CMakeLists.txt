find_package(ZLIB REQUIRED)

tracecc_library(analyzer EXCEPT /main.c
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

add_subdirectory(cfgs)
