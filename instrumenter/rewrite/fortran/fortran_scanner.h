/* fortran_scanner.h: finds the program units, constructs and jumps of Fortran. */
#ifndef INSTRUMENTER_FORTRAN_SCANNER_H
#define INSTRUMENTER_FORTRAN_SCANNER_H

#include "instrumenter/rewrite/source.h"

bool fortran_scan(struct source *source, GError **error);

#endif
