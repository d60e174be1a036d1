#include "analyzer/write/paragraph.h"

#include <sys/ioctl.h>

#include "base/json.h"
#include "base/text.h"

enum { WIDEST_LINE = 110 };

void paragraph_write(FILE *file, const char *lead, const char *text)
{
	struct winsize terminal;
	size_t width = ioctl(fileno(file), TIOCGWINSZ, &terminal) == 0 && terminal.ws_col
	                       ? MIN(terminal.ws_col, WIDEST_LINE)
	                       : G_MAXSIZE;
	size_t indent = text_width(lead), column = indent;
	g_auto(GStrv) words = g_strsplit(text, " ", 0);

	fputs(lead, file);
	for (char **word = words; *word; word++) {
		if (word > words && column + 1 + text_width(*word) >= width) {
			fprintf(file, "\n%*s", (int)indent, "");
			column = indent;
		} else if (word > words) {
			fputc(' ', file);
			column++;
		}
		text_write_plain(file, *word);
		column += text_width(*word);
	}
	fputc('\n', file);
}

void paragraph_write_json(FILE *file, const GPtrArray *sentences)
{
	struct json json = {file, .is_spaced = true};
	json_begin(&json, NULL, '[');
	for (guint i = 0; i < sentences->len; i++)
		json_text(&json, NULL, sentences->pdata[i]);
	json_end(&json, ']');
}
