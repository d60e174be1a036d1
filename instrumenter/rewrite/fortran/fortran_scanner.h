/* fortran_scanner.h: finds the program units, constructs and jumps of Fortran. */
#ifndef INSTRUMENTER_REWRITE_FORTRAN_FORTRAN_SCANNER_H
#define INSTRUMENTER_REWRITE_FORTRAN_FORTRAN_SCANNER_H

#include "instrumenter/rewrite/model/source.h"

bool fortran_scanner_run(struct source_file *source, GError **error);

#endif
