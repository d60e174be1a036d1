/* ranges.h: lists of numbers and ranges, such as "0-63,128". Allocates nothing. */
#ifndef BASE_RANGES_H
#define BASE_RANGES_H

#include <stdbool.h>
#include <stdint.h>

#define RANKS_FORMS "all, or up to 256 ranks and ranges, such as 0-3,8,16-"

enum { MOST_RANGES = 256 };

/* Both ends belong to a range. One with no end has UINT64_MAX. */
struct ranges {
	unsigned count;
	struct range {
		uint64_t first, last;
	} items[MOST_RANGES];
};

bool ranges_hold(const struct ranges *ranges, uint64_t number);

/* The least number above this one at which a range begins or has just ended; UINT64_MAX if there is none. */
uint64_t ranges_next_edge(const struct ranges *ranges, uint64_t number);

/* Parses "7" or "0-63", which must lie between `least` and `most`. */
bool range_parse(const char *text, uint64_t least, uint64_t most, struct range *range);

/* The same for the first range of a list such as "0-63,128". Moves `*list` to the next range, or to NULL. */
bool range_parse_next(const char **list, uint64_t least, uint64_t most, struct range *range);

typedef bool number_parser(const char *text, uint64_t *number);
number_parser ranges_parse_count; /* plain digits */

/* Parses a whole list. Here a range may lack its first or its last number. */
bool ranges_parse(const char *text, number_parser *parse, struct ranges *ranges);

/* Returns false, and leaves the result alone, unless all of `text` has one of the RANKS_FORMS. */
bool ranges_parse_ranks(const char *text, struct ranges *ranks);

#endif
