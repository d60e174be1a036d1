#include "settings/sampling.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/units.h"

enum { SHORTEST_PERIOD_NS = 50000 };

static const uint64_t longest_period = 1000000000000000;

/* Digits, perhaps with an exponent; or "off" for 0. */
static bool parse_count(const char *text, uint64_t *count)
{
	char word[24], more;
	unsigned long long number = 0;
	unsigned exponent = 0;
	int end = 0;
	if (sscanf(text, "%23s %c", word, &more) != 1)
		return false;
	if (strcasecmp(word, "off") != 0) {
		if (word[strspn(word, "0123456789eE")] ||
		    sscanf(word, "%16llu%n%*1[eE]%2u%n", &number, &end, &exponent, &end) < 1 || word[end])
			return false;
	}
	for (; exponent && number <= longest_period; exponent--)
		number *= 10;
	*count = number;
	return number <= longest_period;
}

static bool is_auto(const char *text)
{
	char word[8], more;
	return sscanf(text, "%7s %c", word, &more) == 1 && strcasecmp(word, "auto") == 0;
}

bool sampling_parse_depth(const char *text, unsigned *depth)
{
	uint64_t count = DEPTH_AUTO;
	if (!is_auto(text) && (!parse_count(text, &count) || count > DEPTH_MOST))
		return false;
	*depth = (unsigned)count;
	return true;
}

bool sampling_parse(const char *text, struct sampling *sampling)
{
	struct sampling parsed = {0};
	int count_at = 0;
	bool valid;
	if (is_auto(text)) {
		valid = parsed.is_automatic = true;
	} else if (sscanf(text, " %255[^@ \t] @%n", parsed.counter, &count_at) == 1 && count_at) {
		valid = parse_count(text + count_at, &parsed.period) && parsed.period;
	} else {
		*parsed.counter = '\0';
		valid = units_parse_time(text, &parsed.period)
		                ? !parsed.period ||
		                          (parsed.period >= SHORTEST_PERIOD_NS && parsed.period <= longest_period)
		                : parse_count(text, &parsed.period) && !parsed.period;
	}
	if (valid)
		*sampling = parsed;
	return valid;
}
