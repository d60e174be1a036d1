# merge-at-exit is built with the runtime alone too, and then there is no GLib.
add_library(tools_common STATIC tool.c)
target_link_libraries(tools_common PUBLIC base)
if(TRACECC_WITH_TOOLS)
  target_sources(tools_common PRIVATE error.c intern.c temporary.c)
  target_include_directories(tools_common SYSTEM PRIVATE ${GLIB_INCLUDE_DIRS})
endif()
