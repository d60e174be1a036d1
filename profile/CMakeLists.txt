tracecc_library(profile USES events Deflate)
