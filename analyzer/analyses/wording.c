#include "analyzer/analyses/wording.h"

#include <string.h>

#include "analyzer/read/labels.h"
#include "base/units.h"
#include "events/label.h"

enum { MOST_RANGES_NAMED = 8 };

const char *wording_time(uint64_t time)
{
	return intern_text(units_time(time).text);
}

const char *wording_capital(const char *text)
{
	return *text ? intern_format("%c%s", g_ascii_toupper(*text), text + 1) : text;
}

const char *wording_ranks(const GArray *ranks)
{
	const uint32_t *items = (const uint32_t *)ranks->data;
	g_autoptr(GString) text = g_string_new(ranks->len == 1 ? "rank" : "ranks");
	guint first = 0;
	for (guint last, named = 0; first < ranks->len && named < MOST_RANGES_NAMED; first = last + 1, named++) {
		for (last = first; last + 1 < ranks->len && items[last + 1] == items[last] + 1;)
			last++;
		g_string_append_printf(text, "%s %u", first ? "," : "", items[first]);
		if (last > first)
			g_string_append_printf(text, "-%u", items[last]);
	}
	return first < ranks->len ? intern_format("%s and %u more", text->str, ranks->len - first)
	                          : intern_format("%s", text->str);
}

const char *wording_line(const struct trace *trace, uint32_t type, int64_t value)
{
	return intern_text(label_location(value ? labels_value(trace->labels, type, value) : NULL).text);
}

const char *wording_place(const char *name, const char *line)
{
	return strstr(name, line) ? intern_text(name) : intern_format("%s (%s)", name, line);
}
