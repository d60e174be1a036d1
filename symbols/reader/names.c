#include "symbols/reader/names.h"

#include <demangle.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#define MODULE_MARK "_MOD_"

enum { MOST_REFERENCES = 8 };

/* Frees `outer`, which may be NULL. */
static char *qualify(char *outer, const char *name)
{
	char *joined;
	int length = asprintf(&joined, "%s%s%s", outer ? outer : "", outer ? "::" : "", name);
	free(outer);
	return length < 0 ? NULL : joined;
}

/* Without a suffix such as .cold, ._omp_fn.0 or @GLIBC_2.2.5. */
static char *stem_of(const char *name)
{
	return strndup(name, *name == '.' ? strlen(name) : strcspn(name, ".@"));
}

char *name_from_symbol(const char *symbol, bool fortran)
{
	char *stem = stem_of(symbol), *name, *mark;
	if (!stem)
		return NULL;
	size_t length = strlen(stem);
	if (strncmp(stem, "__", 2) == 0 && (mark = strstr(stem + 2, MODULE_MARK))) {
		name = qualify(strndup(stem + 2, (size_t)(mark - stem - 2)), mark + strlen(MODULE_MARK));
	} else if (!(name = cplus_demangle_v3(stem, DMGL_ANSI))) {
		bool is_external = fortran && length > 1 && *stem >= 'a' && *stem <= 'z' && stem[length - 1] == '_';
		name = strndup(stem, length - is_external);
	}
	free(stem);
	return name;
}

static const char *text_of(Dwarf_Die *die, unsigned attribute)
{
	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &(Dwarf_Attribute){0}));
}

/* An inlined or out-of-line body refers to its declaration, which is the entry within the function's scope. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute link;
	for (int i = 0; i < MOST_REFERENCES; i++)
		if (!(dwarf_attr(&die, DW_AT_abstract_origin, &link) || dwarf_attr(&die, DW_AT_specification, &link)) ||
		    !dwarf_formref_die(&link, &die))
			break;
	return die;
}

/* Moves `scope` to its child that is, or holds, the entry at `offset`. */
static bool step_towards(Dwarf_Die *scope, Dwarf_Off offset)
{
	if (dwarf_child(scope, scope) != 0)
		return false;
	for (Dwarf_Die next; dwarf_siblingof(scope, &next) == 0 && dwarf_dieoffset(&next) <= offset;)
		*scope = next;
	return true;
}

static bool is_fortran(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);
	return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
	       language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

static char *qualified_name(Dwarf_Die scope, Dwarf_Die *declaration, const char *name)
{
	char *outer = NULL;
	Dwarf_Off offset = dwarf_dieoffset(declaration);
	while (step_towards(&scope, offset) && dwarf_dieoffset(&scope) < offset) {
		const char *part = dwarf_diename(&scope);
		if (part || dwarf_tag(&scope) == DW_TAG_namespace)
			outer = qualify(outer, part ? part : "(anonymous namespace)");
	}
	return qualify(outer, name);
}

char *name_from_debug_info(Dwarf_Die *function, const char *symbol)
{
	Dwarf_Die declaration = declaration_of(*function), unit;
	const char *name = dwarf_diename(&declaration), *linkage_name = text_of(function, DW_AT_linkage_name);
	if (!dwarf_diecu(&declaration, &unit, NULL, NULL))
		return NULL;
	symbol = linkage_name ? linkage_name : symbol;
	/* A name with a dot was made by the compiler, from a symbol. */
	if (name && strchr(name, '.') && !strchr(name, '<'))
		return name_from_symbol(name, is_fortran(&unit));
	if (symbol && (!name || strncmp(symbol, "_Z", 2) == 0))
		return name_from_symbol(symbol, is_fortran(&unit));
	return name ? qualified_name(unit, &declaration, name) : NULL;
}
