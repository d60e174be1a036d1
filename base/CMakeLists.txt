tracecc_library(base USES ${CMAKE_DL_LIBS} Deflate)
