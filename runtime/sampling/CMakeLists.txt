tracecc_runtime_module(sampling SOURCES alarm.c hazards.c sampling.c scout.c OBJECTS call_stack counter_access
  LIBRARIES ${COUNTER_LIBRARIES} rt SHARED_ONLY)
set_target_properties(sampling_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
