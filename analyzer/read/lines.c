#include "analyzer/read/lines.h"

#include "analyzer/read/trace.h"

struct line_reader lines_open(const char *trace, const char *suffix)
{
	char *path = suffix ? trace_sibling(trace, suffix) : g_strdup(trace);
	GString *line = g_string_new(NULL);
	return (struct line_reader){gzopen(path, "r"), path, line, .only_line_feeds = !suffix};
}

char *lines_next(struct line_reader *lines)
{
	int byte = -1;
	g_string_truncate(lines->line, 0);
	while (lines->file && (byte = gzgetc(lines->file)) >= 0 && byte != '\n' &&
	       (byte != '\r' || lines->only_line_feeds)) {
		if (lines->line->len == TRACE_MAX_LINE)
			return NULL;
		g_string_append_c(lines->line, (char)byte);
	}
	if (byte < 0 && !lines->line->len)
		return NULL;
	if (byte == '\r' && (byte = gzgetc(lines->file)) >= 0 && byte != '\n')
		gzungetc(byte, lines->file);
	char *text = lines->line->str;
	return g_strstrip(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0));
}

void lines_close(struct line_reader *lines)
{
	gzclose(lines->file);
	g_free(lines->path);
	g_string_free(lines->line, TRUE);
}
