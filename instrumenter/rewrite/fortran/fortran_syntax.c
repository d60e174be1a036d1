#include "instrumenter/rewrite/fortran/fortran_syntax.h"

#define TYPES "integer real doubleprecision doublecomplex complex logical character byte type class"

const char *fortran_after(const char *text, const char *keywords)
{
	for (size_t length; *keywords; keywords += length + (keywords[length] == ' ')) {
		length = strcspn(keywords, " ");
		if (strncmp(text, keywords, length) == 0)
			return text + length;
	}
	return NULL;
}

const char *fortran_skip_name(const char *text)
{
	return g_ascii_isalpha(*text) ? text + strspn(text, G_CSET_a_2_z G_CSET_DIGITS "_$") : text;
}

const char *fortran_skip_construct_name(const char *text)
{
	const char *end = fortran_skip_name(text);
	return end > text && end[0] == ':' && end[1] != ':' ? end + 1 : text;
}

const char *fortran_skip_brackets(const char *text)
{
	for (int depth = 0; *text;) {
		depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
		text++;
		if (depth <= 0)
			break;
	}
	return text;
}

bool fortran_is_assignment(const char *text)
{
	const char *at = fortran_skip_name(text);
	while (at > text && *at && strchr("([%.", *at))
		at = *at == '%' || *at == '.' ? fortran_skip_name(at + 1) : fortran_skip_brackets(at);
	if (at == text || *at != '=')
		return false;
	while (*at && *at != ',')
		at = fortran_skip_brackets(at);
	return !*at;
}

bool fortran_may_define_function(const char *text)
{
	const char *at = fortran_skip_name(text);
	if (*at != '(')
		return false;
	do
		at = fortran_skip_name(at + 1);
	while (*at == ',');
	return g_str_has_prefix(at, ")=");
}

bool fortran_is_specification(const char *text)
{
	return fortran_after(
		text,
		TYPES " use import implicit parameter format entry data dimension codimension common "
		      "equivalence external intrinsic save namelist intent optional pointer target allocatable "
		      "volatile asynchronous value contiguous protected bind procedure public private sequence "
		      "enum endenum endtype include automatic static record structure endstructure union endunion "
		      "map endmap generic final");
}

const char *fortran_procedure_name(const char *text, bool *pure)
{
	bool impure = false, typed = false;
	*pure = false;
	for (const char *rest;; text = rest) {
		if ((rest = fortran_after(text, "pure elemental simple"))) {
			*pure = true;
		} else if ((rest = fortran_after(text, "impure"))) {
			impure = true;
		} else if ((rest = fortran_after(text, TYPES))) {
			typed = true;
			rest += strspn(rest, "*" G_CSET_DIGITS);
			rest = *rest == '(' ? fortran_skip_brackets(rest) : rest;
		} else if (!(rest = fortran_after(text, "recursive non_recursive module"))) {
			break;
		}
	}
	*pure &= !impure;
	const char *function = fortran_after(text, "function"), *name = function ?: fortran_after(text, "subroutine");
	if (!name || fortran_skip_name(name) == name || (typed && !function))
		return NULL;
	const char *rest = fortran_skip_name(name);
	/* A function's parentheses hold names; an array called function_values has bounds. */
	return !function || ((*rest == '(' || *rest == '*') && !g_ascii_isdigit(rest[*rest == '('])) ? name : NULL;
}

/* Adds the items of a list that are a label after one of `prefixes`; with NULL, after nothing. */
static void find_in_list(const char *at, const char *prefixes, GPtrArray *labels)
{
	while (*at && *at != ')') {
		const char *label = prefixes ? fortran_after(at, prefixes) : at;
		if (label && g_ascii_isdigit(*label))
			g_ptr_array_add(labels, (void *)label);
		while (*at && *at != ',' && *at != ')')
			at = fortran_skip_brackets(at);
		at += *at == ',';
	}
}

void fortran_find_branches(const char *text, GPtrArray *labels)
{
	const char *rest = NULL;
	if (g_ascii_isdigit(*text)) /* what follows the parentheses of an arithmetic IF */
		find_in_list(text, NULL, labels);
	else if ((rest = fortran_after(text, "goto( goto")))
		find_in_list(rest, NULL, labels);
	else if (fortran_after(text, "call") && (rest = strchr(text, '(')))
		find_in_list(rest + 1, "* &", labels);
	else if ((rest = fortran_after(text,
	                               "read( write( open( close( inquire( backspace( endfile( rewind( flush( wait(")))
		find_in_list(rest, "err= end= eor=", labels);
}
