tracecc_library(spool USES events Deflate)
