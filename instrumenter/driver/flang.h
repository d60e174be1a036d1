/* flang.h: flang's preprocessor, which differs from gfortran's. It obeys # lines in every source, drops comments and so
 * the pomp directives, and has line markers of its own. In fixed form its lines end at column 72. */
#ifndef INSTRUMENTER_DRIVER_FLANG_H
#define INSTRUMENTER_DRIVER_FLANG_H

#include "instrumenter/list.h"

bool flang_obeys_lines_in(const char *text);

/* Returns the text with a numbered directive, which the preprocessor keeps, for each pomp line. Adds those to `lines`. */
char *flang_hide_pomp(const char *text, bool fixed_form, GPtrArray *lines);

/* Gives the preprocessor's output the form of gfortran's, with the pomp lines back in place. */
void flang_restore(GString *text, const GPtrArray *lines);

#endif
