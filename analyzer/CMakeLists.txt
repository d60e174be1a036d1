find_package(ZLIB REQUIRED)

tracecc_library(analyzer EXCEPT "/(main|server|view_server|export_otf2).c|write/otf2/"
  USES profile settings writer tools_common PkgConfig::GLIB ZLIB::ZLIB m)

pkg_check_modules(JANSSON IMPORTED_TARGET jansson)
add_feature_info(Jansson JANSSON_FOUND "traceprv compare of profiles")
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
  tracecc_program(view-server libexec/tracecc commands/view_server.c viewer/http/server.c
    USES analyzer PkgConfig::MICROHTTPD)
endif()

tracecc_find(Otf2 otf2/otf2.h open-trace-format2 otf2)
if(TARGET Otf2)
  file(STRINGS ${OTF2_INCLUDE_DIR}/otf2/OTF2_GeneralDefinitions.h OTF2_FOUND REGEX "define OTF2_VERSION_MAJOR +[3-9]")
endif()
add_feature_info(libotf2 OTF2_FOUND "traceprv export --format otf2")
if(OTF2_FOUND)
  file(GLOB otf2_sources CONFIGURE_DEPENDS write/otf2/*.c)
  tracecc_program(export-otf2 libexec/tracecc commands/export/export_otf2.c ${otf2_sources} USES analyzer Otf2)
endif()

add_subdirectory(cfgs)
