tracecc_library(settings USES base)
set_source_files_properties(mpi_layer.c PROPERTIES COMPILE_DEFINITIONS ${TRACECC_TAG_DEFINITION})
