#include "runtime/addresses/pmu.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/system/kernel_file.h"

enum { TEXT_BYTES = 256 };

static bool read_text(const char *unit, const char *kind, const char *name, size_t length, char text[TEXT_BYTES])
{
	char path[2 * PATH_MAX];
	snprintf(path, sizeof path, "%s/%s%.*s", unit, kind, (int)length, name);
	kernel_file_read(path, text, TEXT_BYTES);
	text[strcspn(text, "\n")] = '\0';
	return *text;
}

/* A format reads "config1:0-15", or "config:0-7,32-35" for a field in two parts. */
static bool set_field(char *format, unsigned long long value, struct perf_event_attr *attributes)
{
	__u64 *word = strncmp(format, "config:", 7) == 0    ? &attributes->config
	              : strncmp(format, "config1:", 8) == 0 ? &attributes->config1
	              : strncmp(format, "config2:", 8) == 0 ? &attributes->config2
	                                                    : NULL;
	for (char *next = strchr(format, ':'); word && *next;) {
		unsigned long bit = strtoul(next + 1, &next, 10),
			      last = *next == '-' ? strtoul(next + 1, &next, 10) : bit;
		for (; bit <= last && bit < 64; bit++, value >>= 1)
			*word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
	}
	return word;
}

/* The terms of a named event are all fields. */
static bool apply(const char *unit, const char *terms, bool may_name_events, struct perf_event_attr *attributes)
{
	for (char text[TEXT_BYTES]; *terms; terms += strcspn(terms, ","), terms += *terms == ',') {
		size_t length = strcspn(terms, "=,");
		unsigned long long value = terms[length] == '=' ? strtoull(terms + length + 1, NULL, 0) : 1;
		bool is_known = read_text(unit, "format/", terms, length, text)
		                        ? set_field(text, value, attributes)
		                        : may_name_events && read_text(unit, "events/", terms, length, text) &&
		                                  apply(unit, text, false, attributes);
		if (!is_known)
			return false;
	}
	return true;
}

bool pmu_describe(const char *folder, const char *unit, const char *terms, struct perf_event_attr *attributes)
{
	char path[PATH_MAX], type[TEXT_BYTES];
	snprintf(path, sizeof path, "%s/%s", folder, unit);
	if (!read_text(path, "type", "", 0, type))
		return false;
	attributes->type = (__u32)strtoul(type, NULL, 10);
	return apply(path, terms, true, attributes);
}
