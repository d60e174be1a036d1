# What is installed besides programs and libraries, and the source archive and Debian package that CPack builds.

include(CMakePackageConfigHelpers)

file(GLOB manual_pages CONFIGURE_DEPENDS doc/man/*.1)
file(GLOB completions CONFIGURE_DEPENDS completion/*)
file(GLOB manual CONFIGURE_DEPENDS doc/*.md doc/*.png)
install(FILES ${manual_pages} DESTINATION share/man/man1)
install(FILES ${completions} DESTINATION share/bash-completion/completions)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/doc/tracecc)
install(FILES ${manual} DESTINATION share/doc/tracecc/doc)
install(DIRECTORY examples DESTINATION share/doc/tracecc)

# Each of these finds the prefix from its own place, so that the prefix can be moved.
set(generated ${PROJECT_BINARY_DIR}/packaging)
configure_file(packaging/TraceccConfig.cmake.in ${generated}/TraceccConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/TraceccConfigVersion.cmake COMPATIBILITY SameMajorVersion)
list(JOIN TRACECC_PROGRAM_LIBRARIES " " program_libraries)
configure_file(packaging/tracecc.pc.in ${generated}/tracecc.pc @ONLY)
configure_file(packaging/modulefile.in ${generated}/${PROJECT_VERSION} @ONLY)
install(FILES ${generated}/TraceccConfig.cmake ${generated}/TraceccConfigVersion.cmake DESTINATION lib/cmake/Tracecc)
install(FILES ${generated}/tracecc.pc DESTINATION lib/pkgconfig)
install(FILES ${generated}/${PROJECT_VERSION} DESTINATION share/modulefiles/tracecc)

set(CPACK_PACKAGE_NAME tracecc)
set(CPACK_PACKAGE_CONTACT "The Tracecc contributors")
set(CPACK_PACKAGE_DESCRIPTION
  "Stands in for the compiler, records OpenMP, MPI and user regions, and merges one Paraver trace at MPI_Finalize.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME tracecc-${PROJECT_VERSION})
string(REGEX REPLACE "([][+.*()^$?|\\\\])" "\\\\\\1" source_pattern "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(\\.git|build[^/]*)(/|$)" "/__pycache__/")

set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
# What the wrappers run, load or link programs with, which the libraries' own needs do not show.
set(needs gcc g++ libc6-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libpomp2-dev) # for a source that includes opari2/pomp2_user_lib.h
if(TRACECC_FORTRAN)
  list(APPEND needs gfortran)
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mpi-default-dev, mpi-default-bin")
list(JOIN needs ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
include(CPack)
