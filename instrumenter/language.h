/* language.h: the languages that the wrappers rewrite. */
#ifndef INSTRUMENTER_LANGUAGE_H
#define INSTRUMENTER_LANGUAGE_H

enum source_language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN, LANGUAGE_OTHER };

enum { SHORT_LOOP = 32 }; /* a C or C++ loop between constants up to this counts as straight code */

#endif
