add_library(own_libc STATIC calls.c functions.c)
target_compile_options(own_libc PRIVATE ${TRACECC_STUB_OPTIONS} -fno-builtin -fno-plt)

# The linker's options that send a module's calls here.
set(wraps)
foreach(file calls.c calls.def functions.c)
  file(STRINGS ${file} definitions REGEX "^(BEFORE_C23|CALL|OWN|SAME)\\(")
  list(TRANSFORM definitions REPLACE "^[A-Z_0-9]+\\(([a-z_0-9]+),.*" "--wrap=\\1")
  list(APPEND wraps ${definitions})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
set_property(GLOBAL PROPERTY TRACECC_LIBC_WRAPS ${wraps})
