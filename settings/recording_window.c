#include "settings/recording_window.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/units.h"

/* Returns what follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
	text += strspn(text, TEXT_BLANKS);
	return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool parse_window(const char *text, struct recording_window *window)
{
	const char *rest;
	if (text_is_word(text, "all") || text_is_word(text, "paused")) {
		window->kind = text_is_word(text, "all") ? WINDOW_ALL : WINDOW_PAUSED;
		return true;
	}
	if ((rest = after(text, "file:"))) {
		window->kind = WINDOW_FILE;
		return text_copy_trimmed(window->name, sizeof window->name, rest, rest + strlen(rest)) && *window->name;
	}
	if ((rest = after(text, "region:"))) {
		const char *colon = strrchr(rest, ':');
		window->kind = WINDOW_REGION;
		return colon && text_copy_trimmed(window->name, sizeof window->name, rest, colon) && *window->name &&
		       ranges_parse(colon + 1, ranges_parse_count, &window->ranges);
	}
	window->kind = WINDOW_TIMES;
	if (!ranges_parse(text, units_parse_time, &window->ranges))
		return false;
	/* A lone time could mean "from" or "until". */
	for (unsigned i = 0; i < window->ranges.count; i++)
		if (window->ranges.items[i].first == window->ranges.items[i].last)
			return false;
	return true;
}

bool recording_window_parse(const char *text, struct recording_window *window)
{
	struct recording_window parsed = {0};
	if (!parse_window(text, &parsed))
		return false;
	*window = parsed;
	return true;
}
