add_library(merger OBJECT merger.c)

add_executable(merge-at-exit main.c)
target_link_libraries(merge-at-exit PRIVATE merger profile writer tools_common)
set_target_properties(merge-at-exit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/tracecc
  INSTALL_RPATH $ORIGIN/../../lib)
install(TARGETS merge-at-exit DESTINATION libexec/tracecc)
