/* fortran_modules.h: Tracecc's Fortran modules for any compiler. A compiled module suits only the compiler that made it. */
#ifndef INSTRUMENTER_DRIVER_FORTRAN_MODULES_H
#define INSTRUMENTER_DRIVER_FORTRAN_MODULES_H

#include "instrumenter/command/toolchain.h"

/* Returns a folder with the modules for this compiler, made on first need; or NULL if the installed ones must do. */
char *fortran_modules_folder(const struct toolchain *toolchain);

#endif
