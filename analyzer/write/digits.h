/* digits.h: decimal numbers for the bulk of an output, several times faster than printf. */
#ifndef ANALYZER_WRITE_DIGITS_H
#define ANALYZER_WRITE_DIGITS_H

#include <stdint.h>

/* How many bytes each call may overwrite. */
enum { DIGITS_ROOM = 24 };

/* Each returns the end of the number. */
static inline char *digits_unsigned(char *text, uint64_t number)
{
	if (number < 10) {
		*text = (char)('0' + number);
		return text + 1;
	}
	char *end = text + 2;
	for (uint64_t limit = 100; end < text + 20 && number >= limit; limit *= 10)
		end++;
	char *digit = end;
	for (; number >= 10; number /= 100) {
		unsigned pair = (unsigned)(number % 100);
		*--digit = (char)('0' + pair % 10);
		*--digit = (char)('0' + pair / 10);
	}
	if (digit > text)
		*text = (char)('0' + number);
	return end;
}

static inline char *digits_signed(char *text, int64_t number)
{
	*text = '-';
	return digits_unsigned(text + (number < 0), number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

#endif
