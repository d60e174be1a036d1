option(TRACECC_WITH_OPENCL "Trace OpenCL, if its headers are found" ON)

find_path(OPENCL_LAYER_INCLUDE_DIR CL/cl_layer.h)
if(TRACECC_WITH_OPENCL AND OPENCL_LAYER_INCLUDE_DIR)
  set(found ON)
  tracecc_runtime_module(opencl SOURCES call.c layer.c properties.c queue.c wrappers.c OBJECTS device SHARED_ONLY)
  target_include_directories(opencl_objects SYSTEM PRIVATE ${OPENCL_LAYER_INCLUDE_DIR})
endif()
add_feature_info(OpenCL found "OpenCL calls, kernels and transfers")
