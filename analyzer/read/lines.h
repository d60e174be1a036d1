/* lines.h: a text file, plain or gzipped, line by line. For the header, the .pcf and the .row. */
#ifndef ANALYZER_READ_LINES_H
#define ANALYZER_READ_LINES_H

#include <glib.h>
#include <stdbool.h>
#include <zlib.h>

struct line_reader {
	gzFile file;
	GString *line;
	bool only_line_feeds; /* a lone carriage return ends no line, as in a trace's records */
};

/* False, with errno set, if the file cannot be opened. */
bool lines_open(struct line_reader *lines, const char *path);

/* The next line without the blanks around it, which lasts until the next call.
 * NULL at the end, and at a line longer than TRACE_MAX_LINE. */
char *lines_next(struct line_reader *lines);

void lines_close(struct line_reader *lines);

#endif
