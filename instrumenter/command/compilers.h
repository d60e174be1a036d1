/* compilers.h: tells which compiler the user has, and which of the wrappers' own options it accepts. */
#ifndef INSTRUMENTER_COMMAND_COMPILERS_H
#define INSTRUMENTER_COMMAND_COMPILERS_H

#include "instrumenter/command/toolchain.h"

enum compiler_family { COMPILER_GCC, COMPILER_FLANG, COMPILER_CLANG, COMPILER_OTHER };

/* What the compiler prints for --version, or "". The compiler is asked once. */
const char *compiler_version(const struct toolchain *toolchain);

enum compiler_family compiler_family(const struct toolchain *toolchain);

/* For the options that not every Fortran compiler has. */
bool compiler_accepts(const struct toolchain *toolchain, const char *option);

/* Adds such an option if the compiler accepts it. */
void compiler_offer(const struct toolchain *toolchain, const char *option, GPtrArray *words);

/* Inserts mpif90's options for gfortran, such as -fallow-argument-mismatch, before the user's arguments. */
void compiler_add_mpi_fortran_options(const struct toolchain *toolchain, GPtrArray *words);

#endif
