#include "base/ranges.h"

#include <string.h>
#include <strings.h>

#include "base/units.h"

#define BLANKS " \t\r\n"

typedef bool number_parser(const char *text, uint64_t *number);

bool ranges_hold(const struct ranges *ranges, uint64_t number)
{
	for (const struct range *range = ranges->items; range < ranges->items + ranges->count; range++)
		if (range->first <= number && number <= range->last)
			return true;
	return false;
}

uint64_t ranges_next_edge(const struct ranges *ranges, uint64_t number)
{
	uint64_t next = UINT64_MAX;
	for (const struct range *range = ranges->items; range < ranges->items + ranges->count; range++) {
		if (range->first > number && range->first < next)
			next = range->first;
		if (range->last >= number && range->last < next)
			next = range->last + 1;
	}
	return next;
}

/* Copies the text up to `end` without the blanks around it. False if it does not fit. */
static bool copy_trimmed(char *copy, size_t size, const char *text, const char *end)
{
	while (text < end && strchr(BLANKS, *text))
		text++;
	while (end > text && strchr(BLANKS, end[-1]))
		end--;
	if ((size_t)(end - text) >= size)
		return false;
	*(char *)mempcpy(copy, text, (size_t)(end - text)) = '\0';
	return true;
}

static bool parse_count(const char *text, uint64_t *count)
{
	enum { MOST_DIGITS = 18 };
	size_t digits = strspn(text, "0123456789");
	*count = 0;
	for (size_t i = 0; i < digits; i++)
		*count = 10 * *count + (uint64_t)(text[i] - '0');
	return digits <= MOST_DIGITS && !text[digits];
}

static bool parse_range(const char *text, const char *end, number_parser *parse, struct range *range)
{
	char first[64], last[64];
	const char *dash = memchr(text, '-', (size_t)(end - text));
	*range = (struct range){0, UINT64_MAX};
	return copy_trimmed(first, sizeof first, text, dash ? dash : end) &&
	       copy_trimmed(last, sizeof last, dash ? dash + 1 : text, end) && (*first || *last) &&
	       (!*first || parse(first, &range->first)) && (!*last || parse(last, &range->last)) &&
	       range->first <= range->last;
}

bool range_parse_next(const char **list, uint64_t least, uint64_t most, struct range *range)
{
	const char *text = *list + strspn(*list, BLANKS), *end = strchrnul(text, ',');
	*list = *end ? end + 1 : NULL;
	return *text != '-' && parse_range(text, end, parse_count, range) && range->last != UINT64_MAX &&
	       range->first >= least && range->last <= most;
}

bool range_parse(const char *text, uint64_t least, uint64_t most, struct range *range)
{
	return range_parse_next(&text, least, most, range) && !text;
}

static bool parse_list(const char *text, number_parser *parse, struct ranges *ranges)
{
	for (ranges->count = 0; ranges->count < MOST_RANGES; text = strchr(text, ',') + 1) {
		const char *end = strchrnul(text, ',');
		if (!parse_range(text, end, parse, &ranges->items[ranges->count++]))
			return false;
		if (!*end)
			return true;
	}
	return false;
}

static bool is_word(const char *text, const char *word)
{
	char trimmed[16];
	return copy_trimmed(trimmed, sizeof trimmed, text, text + strlen(text)) && strcasecmp(trimmed, word) == 0;
}

/* Returns what follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
	text += strspn(text, BLANKS);
	return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool ranges_parse_ranks(const char *text, struct ranges *ranks)
{
	struct ranges parsed;
	if (!parse_list(is_word(text, "all") ? "0-" : text, parse_count, &parsed))
		return false;
	*ranks = parsed;
	return true;
}

static bool parse_window(const char *text, struct recording_window *window)
{
	const char *rest;
	if (is_word(text, "all") || is_word(text, "paused")) {
		window->kind = is_word(text, "all") ? WINDOW_ALL : WINDOW_PAUSED;
		return true;
	}
	if ((rest = after(text, "file:"))) {
		window->kind = WINDOW_FILE;
		return copy_trimmed(window->name, sizeof window->name, rest, rest + strlen(rest)) && *window->name;
	}
	if ((rest = after(text, "region:"))) {
		const char *colon = strrchr(rest, ':');
		window->kind = WINDOW_REGION;
		return colon && copy_trimmed(window->name, sizeof window->name, rest, colon) && *window->name &&
		       parse_list(colon + 1, parse_count, &window->ranges);
	}
	window->kind = WINDOW_TIMES;
	if (!parse_list(text, units_parse_time, &window->ranges))
		return false;
	/* A lone time could mean "from" or "until". */
	for (unsigned i = 0; i < window->ranges.count; i++)
		if (window->ranges.items[i].first == window->ranges.items[i].last)
			return false;
	return true;
}

bool ranges_parse_window(const char *text, struct recording_window *window)
{
	struct recording_window parsed = {0};
	if (!parse_window(text, &parsed))
		return false;
	*window = parsed;
	return true;
}
