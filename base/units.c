#include "base/units.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

struct unit_name {
	const char *name;
	uint64_t factor;
};

/* The units that are also printed come first, in rising order. */
enum { PRINTED_SIZES = 5, PRINTED_TIMES = 4 };
static const struct unit_name sizes[] = {{"B", 1},
                                         {"kB", 1000},
                                         {"MB", 1000000},
                                         {"GB", 1000000000},
                                         {"TB", 1000000000000},
                                         {"k", 1000},
                                         {"M", 1000000},
                                         {"G", 1000000000},
                                         {"T", 1000000000000},
                                         {"KiB", 1ULL << 10},
                                         {"MiB", 1ULL << 20},
                                         {"GiB", 1ULL << 30},
                                         {"TiB", 1ULL << 40},
                                         {NULL, 0}};
static const struct unit_name times[] = {{"ns", 1},    {"us", 1000},         {"ms", 1000000},      {"s", 1000000000},
                                         {"µs", 1000}, {"min", 60000000000}, {"h", 3600000000000}, {NULL, 0}};

/* strtod would follow the program's locale. */
static const char *parse_number(const char *text, long double *number)
{
	long double scale = 1;
	bool digits = false, fraction = false;

	for (*number = 0;; text++) {
		if (*text == '.' && !fraction) {
			fraction = true;
		} else if (*text >= '0' && *text <= '9') {
			*number = *number * 10 + (*text - '0');
			scale *= fraction ? 10 : 1;
			digits = true;
		} else {
			*number /= scale;
			return digits ? text : NULL;
		}
	}
}

static bool parse(const char *text, const struct unit_name *units, uint64_t *result)
{
	long double number;
	const char *name = parse_number(text + strspn(text, " \t"), &number);
	if (!name)
		return false;
	name += strspn(name, " \t");
	size_t length = strcspn(name, " \t\r\n");
	if (name[length + strspn(name + length, " \t\r\n")])
		return false;

	const struct unit_name *unit = units;
	if (length || number != 0)
		while (unit->name && (strlen(unit->name) != length || strncasecmp(unit->name, name, length) != 0))
			unit++;
	if (!unit->name || number * unit->factor >= 0x1p63L)
		return false;
	*result = (uint64_t)(number * unit->factor + 0.5L);
	return true;
}

bool units_parse_size(const char *text, uint64_t *bytes)
{
	return parse(text, sizes, bytes);
}

bool units_parse_time(const char *text, uint64_t *ns)
{
	return parse(text, times, ns);
}

static struct text_number print(uint64_t amount, const struct unit_name *units, size_t count)
{
	const struct unit_name *unit = units;
	while (unit + 1 < units + count && amount >= unit[1].factor)
		unit++;

	struct text_number result;
	unsigned long long whole = amount / unit->factor, hundredths = amount % unit->factor * 100 / unit->factor;
	if (unit == units || whole >= 100)
		snprintf(result.text, sizeof result.text, "%llu %s", whole, unit->name);
	else if (whole >= 10)
		snprintf(result.text, sizeof result.text, "%llu.%u %s", whole, (unsigned)(hundredths / 10 % 10),
		         unit->name);
	else
		snprintf(result.text, sizeof result.text, "%llu.%02u %s", whole, (unsigned)(hundredths % 100),
		         unit->name);
	return result;
}

struct text_number units_size(uint64_t bytes)
{
	return print(bytes, sizes, PRINTED_SIZES);
}

struct text_number units_time(uint64_t ns)
{
	return print(ns, times, PRINTED_TIMES);
}
