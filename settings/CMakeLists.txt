tracecc_library(settings USES base)
