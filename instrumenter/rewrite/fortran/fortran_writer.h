/* fortran_writer.h: how Fortran spells the inserted code. */
#ifndef INSTRUMENTER_REWRITE_FORTRAN_FORTRAN_WRITER_H
#define INSTRUMENTER_REWRITE_FORTRAN_FORTRAN_WRITER_H

#include "instrumenter/rewrite/hooks/writer.h"

extern const struct dialect fortran_dialect;

#endif
