/* c_writer.h: how C and C++ spell the inserted code. */
#ifndef INSTRUMENTER_REWRITE_C_C_WRITER_H
#define INSTRUMENTER_REWRITE_C_C_WRITER_H

#include "instrumenter/rewrite/hooks/writer.h"

extern const struct dialect c_dialect;

#endif
