tracecc_library(events USES base)
