#include "events/label.h"

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "events/types.h"

struct label_location label_location(const char *label)
{
	struct label_location location = {""};
	size_t digits = label ? strspn(label, "0123456789") : 0;
	if (!digits || label[0] == '0' || strncmp(label + digits, " (", 2) != 0)
		return location;

	/* Extrae names the binary after the file and a comma. */
	const char *file = label + digits + 2, *end = strstr(file, ") [");
	const char *comma = strstr(file, ", ");
	if (!end)
		end = strrchr(file, ')');
	if (comma && (!end || comma < end))
		end = comma;
	if (end)
		snprintf(location.text, sizeof location.text, "%.*s:%.*s", (int)(end - file), file, (int)digits, label);
	return location;
}

void label_line(char *label, size_t size, const char *file, uint32_t line)
{
	const char *name = basename(file);
	if (name == file)
		snprintf(label, size, "%u (%s)", line, file);
	else
		snprintf(label, size, "%u (%s) [%u (%s)]", line, name, line, file);
}

void label_construct(char *label, size_t size, const char *function, const char *construct, const char *file,
                     uint32_t line, uint64_t offset)
{
	/* Clang 15 and earlier do not name an outlined function after the one that it came from. */
	bool is_named = function && *function && *function != '.';
	char place[NAME_MAX + 32] = "";
	if (line)
		snprintf(place, sizeof place, " at %.*s:%u", NAME_MAX, basename(file), line);
	else if (offset && *file)
		snprintf(place, sizeof place, " at %.*s+0x%" PRIx64, NAME_MAX, basename(file), offset);
	snprintf(label, size, is_named ? "%s (%s%s)" : "%s%s%s", is_named ? function : "", construct, place);
}

const char *label_directive(uint32_t type, uint32_t state)
{
	if (type == TYPE_OPENACC_CONSTRUCT)
		return "OpenACC";
	if (!state || type_traits(type).family != FAMILY_OPENMP || type_line_is_optional(type))
		return NULL;
	return type == TYPE_OMP_FUNCTION ? "parallel" : "task";
}
