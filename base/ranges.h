/* ranges.h: when to record and who records, as people write them. Allocates nothing. */
#ifndef BASE_RANGES_H
#define BASE_RANGES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#define RANKS_FORMS "all, or up to 256 ranks and ranges, such as 0-3,8,16-"
#define WINDOW_FORMS "all; paused; times, such as 10s-20s,1h-; region:NAME:100-110 for its iterations; or file:PATH"

enum { MOST_RANGES = 256 };

/* Both ends belong to a range. One with no end has UINT64_MAX. */
struct ranges {
	unsigned count;
	struct range {
		uint64_t first, last;
	} items[MOST_RANGES];
};

struct recording_window {
	enum { WINDOW_ALL, WINDOW_PAUSED, WINDOW_TIMES, WINDOW_REGION, WINDOW_FILE } kind;
	struct ranges ranges; /* nanoseconds, or iterations counted from 1 */
	char name[PATH_MAX];  /* of the region or the file */
};

bool ranges_hold(const struct ranges *ranges, uint64_t number);

/* The least number above this one at which a range begins or has just ended; UINT64_MAX if there is none. */
uint64_t ranges_next_edge(const struct ranges *ranges, uint64_t number);

/* Parses "7" or "0-63", which must lie between `least` and `most`. */
bool range_parse(const char *text, uint64_t least, uint64_t most, struct range *range);

/* The same for the first range of a list such as "0-63,128". Moves `*list` to the next range, or NULL after the last. */
bool range_parse_next(const char **list, uint64_t least, uint64_t most, struct range *range);

/* Each returns false, and leaves the result alone, unless all of `text` has one of the forms above. */
bool ranges_parse_ranks(const char *text, struct ranges *ranks);
bool ranges_parse_window(const char *text, struct recording_window *window);

#endif
