/* lines.h: a text file, plain or gzipped, line by line. For the header, the .pcf and the .row. */
#ifndef ANALYZER_READ_LINES_H
#define ANALYZER_READ_LINES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

struct line_reader {
	gzFile file;
	char *path;
	GString *line;
	bool only_line_feeds; /* a lone carriage return ends no line, as in a trace's records */
};

/* Opens the trace's file with that suffix, or the trace itself for NULL. If that fails, errno is set, `file` is NULL and
 * there are no lines. */
struct line_reader lines_open(const char *trace, const char *suffix);

/* The next line without the blanks around it, which lasts until the next call.
 * NULL at the end, and at a line longer than TRACE_MAX_LINE. */
char *lines_next(struct line_reader *lines);

void lines_close(struct line_reader *lines);
typedef struct line_reader Lines;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_close)

#endif
