cmake_minimum_required(VERSION 3.20)
project(Tracecc VERSION 0.1.0 DESCRIPTION "A tracer for MPI and OpenMP programs that writes Paraver traces" LANGUAGES C)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(CTest)
include(BuildSettings)
include(Dependencies)
include(RuntimeModule)

add_subdirectory(settings)
add_subdirectory(profile)
add_subdirectory(paraver-writer)
add_subdirectory(runtime)
add_subdirectory(pomp2)
add_subdirectory(instrumenter)
add_subdirectory(analyzer)
tracecc_static_runtime()
include(Packaging)

if(BUILD_TESTING)
  add_subdirectory(test)
endif()

feature_summary(WHAT ENABLED_FEATURES DISABLED_FEATURES)
