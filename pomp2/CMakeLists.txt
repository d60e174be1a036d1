find_path(POMP2_INCLUDE_DIR opari2/pomp2_user_lib.h REQUIRED)

tracecc_runtime_module(user SOURCES user.c)
target_include_directories(user_objects SYSTEM PRIVATE ${POMP2_INCLUDE_DIR})
tracecc_runtime_module(openmp SOURCES hook.c lock.c parallel.c task.c worksharing.c OBJECTS openmp_model)
tracecc_install_files(include/tracecc include/tracecc/hooks.h)

# Each of these refers to one OpenMP library, so each is a member that only a program with that library links.
add_library(barriers OBJECT barrier/gomp_barrier.c barrier/kmp_barrier.c whole/gomp_parallel.c whole/kmp_parallel.c)
set_property(GLOBAL APPEND PROPERTY TRACECC_LOOSE_MEMBERS $<TARGET_OBJECTS:barriers>)

# An archive of its own: its members link into each library that needs them, the taskloops' only with --wrap.
tracecc_archive(tracecc-taskloop taskloop/gomp.c taskloop/kmp.c $<TARGET_OBJECTS:barriers>)
