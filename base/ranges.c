#include "base/ranges.h"

#include <string.h>

#include "base/text.h"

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

bool ranges_parse_count(const char *text, uint64_t *count)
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
	return text_copy_trimmed(first, sizeof first, text, dash ? dash : end) &&
	       text_copy_trimmed(last, sizeof last, dash ? dash + 1 : text, end) && (*first || *last) &&
	       (!*first || parse(first, &range->first)) && (!*last || parse(last, &range->last)) &&
	       range->first <= range->last;
}

bool range_parse_next(const char **list, uint64_t least, uint64_t most, struct range *range)
{
	const char *text = *list + strspn(*list, TEXT_BLANKS), *end = strchrnul(text, ',');
	*list = *end ? end + 1 : NULL;
	return *text != '-' && parse_range(text, end, ranges_parse_count, range) && range->last != UINT64_MAX &&
	       range->first >= least && range->last <= most;
}

bool range_parse(const char *text, uint64_t least, uint64_t most, struct range *range)
{
	return range_parse_next(&text, least, most, range) && !text;
}

bool ranges_parse(const char *text, number_parser *parse, struct ranges *ranges)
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

bool ranges_parse_ranks(const char *text, struct ranges *ranks)
{
	struct ranges parsed;
	if (!ranges_parse(text_is_word(text, "all") ? "0-" : text, ranges_parse_count, &parsed))
		return false;
	*ranks = parsed;
	return true;
}
