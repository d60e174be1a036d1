# Writes, in OUTPUT, the functions that the MPI layer's LIBRARIES define.
# Fortran names without an underscore are left out, since other libraries have functions such as mpi_init.
set(text "")
foreach(library IN LISTS LIBRARIES)
  string(REGEX REPLACE ".*libtracecc-(.*)\\.so$" "\\1" module ${library})
  execute_process(COMMAND ${NM} -D --defined-only ${library} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " [TW] (MPIX?_[A-Z][a-z][A-Za-z0-9_]*|mpix?_[a-z0-9_]*[a-z0-9]_)\n" names "${symbols}")
  list(TRANSFORM names REPLACE " . (.*)\n" "MPI_NAME(\"${module}\", \\1)\n")
  string(APPEND text ${names})
endforeach()
file(WRITE ${OUTPUT}/mpi_names.h "${text}")
