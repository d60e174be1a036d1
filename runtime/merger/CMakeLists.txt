add_library(merger OBJECT merger.c)
tracecc_program(merge-at-exit libexec/tracecc main.c USES merger profile writer tools_common)
