#include "symbols/reader/units.h"

#include <dwarf.h>
#include <stdbool.h>
#include <stdlib.h>

enum { DEEPEST_NESTING = 64 };

static void add_spans(struct address_spans *spans, Dwarf_Die *die, uint64_t item)
{
	Dwarf_Addr base, start, end;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		spans_add(spans, (struct address_span){.start = start, .end = end, .item = item});
}

void units_open(struct debug_units *units, Dwarf *dwarf)
{
	*units = (struct debug_units){.dwarf = dwarf};
	Dwarf_Die die;
	for (Dwarf_CU *unit = NULL; dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0 &&
	                            ARRAY_RESERVE(NULL, units->all, units->all.count + 1);) {
		add_spans(&units->spans, &die, units->all.count);
		units->all.items[units->all.count++] = (struct debug_unit){.die = die};
	}
	spans_sort(&units->spans);
}

void units_close(struct debug_units *units)
{
	ARRAY_EACH (unit, units->all)
		free(unit->functions.items);
	free(units->all.items);
	free(units->spans.items);
}

static void add_functions(struct address_spans *functions, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;
	for (int end = depth > DEEPEST_NESTING || dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			add_spans(functions, &die, dwarf_dieoffset(&die));
		add_functions(functions, &die, depth + 1);
	}
}

/* Moves `die` to the block or inlined function within it that holds the address. */
static bool descend(Dwarf_Die *die, uint64_t address)
{
	Dwarf_Die child;
	for (int end = dwarf_child(die, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) != DW_TAG_subprogram && dwarf_haspc(&child, address) > 0) {
			*die = child;
			return true;
		}
	}
	return false;
}

size_t units_find(struct debug_units *units, uint64_t address, Dwarf_Die *scopes, size_t most)
{
	const struct address_span *span = spans_find(&units->spans, address);
	if (!span)
		return 0;
	struct debug_unit *unit = &units->all.items[span->item];
	if (!unit->functions.count) {
		add_functions(&unit->functions, &unit->die, 0);
		spans_sort(&unit->functions);
	}
	scopes[0] = unit->die;

	Dwarf_Die die;
	if (!(span = spans_find(&unit->functions, address)) || !dwarf_offdie(units->dwarf, span->item, &die))
		return 1;
	size_t count = 1;
	scopes[count++] = die;
	while (count < most && descend(&die, address))
		if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
			scopes[count++] = die;
	return count;
}
