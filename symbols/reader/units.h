/* units.h: the functions of a binary's compilation units, by address. libdw's own search needs .debug_aranges, which
 * Clang does not write, and reads a whole unit for each address. */
#ifndef SYMBOLS_READER_UNITS_H
#define SYMBOLS_READER_UNITS_H

#include <elfutils/libdw.h>

#include "base/array.h"
#include "symbols/reader/spans.h"

struct debug_unit {
	Dwarf_Die die;
	struct address_spans functions; /* filled on first use */
};

struct debug_units {
	Dwarf *dwarf;
	ARRAY(struct debug_unit) all;
	struct address_spans spans;
};

/* `dwarf` may be NULL. */
void units_open(struct debug_units *units, Dwarf *dwarf);
void units_close(struct debug_units *units);

/* Gives the unit and function that hold the address, then the functions inlined there, outermost first.
 * Returns how many of all these there are. */
size_t units_find(struct debug_units *units, uint64_t address, Dwarf_Die *scopes, size_t most);

#endif
