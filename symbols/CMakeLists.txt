tracecc_library(symbols EXCEPT ^reader/ USES base)
add_subdirectory(reader)
