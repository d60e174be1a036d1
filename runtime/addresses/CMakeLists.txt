add_library(address_decoding OBJECT pmu.c records.c)
tracecc_runtime_module(addresses SOURCES addresses.c extents.c image_symbol.c objects.c samplers.c
  OBJECTS address_decoding call_stack kernel_event SHARED_ONLY)
target_link_libraries(addresses_shared PRIVATE sampling_shared)
