# The model has state, so all of its adapters go into one module with it.
tracecc_sources(sources)
add_library(openmp_model OBJECT ${sources})
