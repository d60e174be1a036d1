/* locations.h: Extrae's code locations, whose values are addresses of functions. All need an acquired thread. */
#ifndef RUNTIME_EXTRAE_LOCATIONS_H
#define RUNTIME_EXTRAE_LOCATIONS_H

#include <stdint.h>

/* The definition of the user function at an address, by its registered name or else by the binary's. */
uint32_t locations_function(uintptr_t address);

/* The definitions that show that function's name, or its file and line, as a value of the program's own type. */
uint32_t locations_name(uint32_t function, uint32_t type);
uint32_t locations_line(uint32_t function, uint32_t type);

#endif
