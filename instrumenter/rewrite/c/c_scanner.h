/* c_scanner.h: finds the functions, directives and statement ends of C and C++, from tokens alone. */
#ifndef INSTRUMENTER_REWRITE_C_C_SCANNER_H
#define INSTRUMENTER_REWRITE_C_C_SCANNER_H

#include "instrumenter/rewrite/model/source.h"

bool c_scanner_run(struct source_file *source, GError **error);

#endif
