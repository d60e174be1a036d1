#include "runtime/core/code/file_name.h"

#include "runtime/core/run/say.h"

/* Each name stays in memory, so a program that opens new files for ever must meet a limit. */
enum { MOST_NAMES = 100000 };

uint32_t file_name_id(uint32_t type, const char *name)
{
	static _Atomic uint32_t counts[2];
	struct definition file = {.type = type, .label = name};
	uint32_t id = definition_find(&file);
	if (id)
		return id;
	if (counts[type == TYPE_IO_FILE] < MOST_NAMES) {
		counts[type == TYPE_IO_FILE]++;
	} else {
		say_once("file-names", "more than %d files were opened; the rest are recorded without their names.",
		         MOST_NAMES);
		file.label = "(a further file)";
	}
	return definition_id(&file);
}
