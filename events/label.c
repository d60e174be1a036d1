#include "events/label.h"

#include <stdio.h>
#include <string.h>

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
