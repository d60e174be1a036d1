cmake_minimum_required(VERSION 3.20)
project(Tracecc VERSION 0.1.0 DESCRIPTION "A tracer for MPI and OpenMP programs that writes Paraver traces" LANGUAGES C)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(CTest)
include(BuildSettings)
include(Dependencies)
include(MpiLayers)
include(RuntimeModule)

tracecc_folders(base tools-common events settings spool symbols profile paraver-writer runtime pomp2)
if(TRACECC_WITH_TOOLS)
  tracecc_folders(instrumenter tracerun analyzer)
endif()
tracecc_static_runtime()
include(Packaging)

if(BUILD_TESTING)
  add_subdirectory(test)
endif()

feature_summary(WHAT ENABLED_FEATURES DISABLED_FEATURES)
