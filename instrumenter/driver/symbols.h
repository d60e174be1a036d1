/* symbols.h: changes to the symbols that a compiled file refers to. The file is an object or assembly text. */
#ifndef INSTRUMENTER_DRIVER_SYMBOLS_H
#define INSTRUMENTER_DRIVER_SYMBOLS_H

#include <stdbool.h>

/* Sends calls of the OpenMP library through the runtime: its barriers, and with `teams` also the calls that start a
 * team. pomp2/barrier/ and pomp2/whole/ have the other side. Returns false if the file cannot be changed. */
bool symbols_divert(const char *file, bool is_assembly, bool teams);

/* Whether an object needs the C++ library for nothing but the routine that unwinds its frames. */
bool symbols_need_only_unwinding(const char *object);

/* Makes that routine optional. Without it nothing can throw, and the unwinder skips the object's frames.
 * Returns false if the object cannot be changed. */
bool symbols_weaken_unwinding(const char *object);

#endif
