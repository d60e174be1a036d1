# A private copy of the unwinder has no frames registered with it, so it never takes a lock or calls malloc.
set(UNWINDER_OPTIONS -static-libgcc LINKER:--exclude-libs,ALL)
set(UNWINDER_OPTIONS ${UNWINDER_OPTIONS} PARENT_SCOPE)

add_library(call_stack OBJECT stack.c)
tracecc_runtime_module(callers SOURCES callers.c OBJECTS call_stack SHARED_ONLY)
target_link_options(callers_shared PRIVATE ${UNWINDER_OPTIONS})
