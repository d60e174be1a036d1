find_path(POMP2_INCLUDE_DIR opari2/pomp2_user_lib.h REQUIRED)
add_compile_definitions(${TRACECC_TAG_DEFINITION})

tracecc_runtime_module(user SOURCES user.c)
target_include_directories(user_objects SYSTEM PRIVATE ${POMP2_INCLUDE_DIR})
tracecc_runtime_module(openmp SOURCES earlier.c hook.c lock.c parallel.c task.c worksharing.c)
target_link_libraries(openmp_shared PRIVATE openmp-model_shared)
tracecc_install_files(include/tracecc include/tracecc/hooks.h)
