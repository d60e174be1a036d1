/* language.h: the languages that are rewritten. */
#ifndef INSTRUMENTER_LANGUAGE_H
#define INSTRUMENTER_LANGUAGE_H

enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN, LANGUAGE_OTHER };

#endif
