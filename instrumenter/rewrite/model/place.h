/* place.h: a file and line as the user knows them, and the preprocessor's line markers that give them. */
#ifndef INSTRUMENTER_REWRITE_MODEL_PLACE_H
#define INSTRUMENTER_REWRITE_MODEL_PLACE_H

#include "instrumenter/list.h"

struct file_line {
	const char *file; /* interned, and escaped as in a line marker */
	unsigned line;
	bool system;
};

struct file_line place_in_file(const char *path, unsigned line);

/* If `line` is a line marker, moves `place` to where it says. `enters` is set if it begins an included file. */
bool place_read_marker(struct file_line *place, const char *line, bool *enters);
void place_print_marker(struct file_line place, GString *text);

#endif
