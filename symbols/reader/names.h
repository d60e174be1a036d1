/* names.h: a function's name as its author wrote it: space::class::name in C++, module::name in Fortran. A part or a
 * copy that the compiler made has the name of its function. Each returns memory to free, or NULL. */
#ifndef SYMBOLS_READER_NAMES_H
#define SYMBOLS_READER_NAMES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* `fortran`: the binary holds Fortran, whose external names end with an underscore. */
char *name_from_symbol(const char *symbol, bool fortran);

/* `symbol` is the function's own, or NULL. */
char *name_from_debug_info(Dwarf_Die *function, const char *symbol);

#endif
