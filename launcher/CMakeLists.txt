find_package(LibXml2)
add_feature_info(XML LibXml2_FOUND "tracerun reads extrae.xml")

add_executable(tracerun extrae_variables.c made.c main.c message.c preloading.c program.c translation.c
  ${PROJECT_SOURCE_DIR}/runtime/core/launcher.c)
target_link_libraries(tracerun PRIVATE settings PkgConfig::GLIB)
if(LibXml2_FOUND)
  target_sources(tracerun PRIVATE extrae_xml.c)
  target_compile_definitions(tracerun PRIVATE WITH_XML)
  target_link_libraries(tracerun PRIVATE LibXml2::LibXml2)
endif()
install(TARGETS tracerun DESTINATION bin)
