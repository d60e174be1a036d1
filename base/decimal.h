/* decimal.h: integers as text, fast. Each function may write up to 8 bytes beyond the end that it returns. */
#ifndef BASE_DECIMAL_H
#define BASE_DECIMAL_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define DECIMAL_INLINE static inline __attribute__((always_inline))

enum { DECIMAL_GROUP = 100000000, DECIMAL_ROOM = 24 /* no call writes more bytes */ };

/* The eight digits of a number below DECIMAL_GROUP, one in each byte, with the first digit in the lowest. Each step
 * splits all groups of digits in two at once. */
DECIMAL_INLINE uint64_t decimal_digits(uint32_t number)
{
	uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t upper = (fours * 10486 >> 20) & 0x7f0000007f;
	uint64_t twos = upper | (fours - 100 * upper) << 16;
	upper = (twos * 103 >> 10) & 0x000f000f000f000f;
	return upper | (twos - 10 * upper) << 8;
}

DECIMAL_INLINE char *decimal_store(char *out, uint64_t digits, unsigned skipped)
{
	digits = htole64((digits | 0x3030303030303030) >> 8 * skipped);
	memcpy(out, &digits, sizeof digits);
	return out + 8 - skipped;
}

/* All eight digits. */
DECIMAL_INLINE char *decimal_group(char *out, uint32_t number)
{
	return decimal_store(out, decimal_digits(number), 0);
}

DECIMAL_INLINE char *decimal_short(char *out, uint32_t number)
{
	uint64_t digits = decimal_digits(number);
	return decimal_store(out, digits, (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8);
}

DECIMAL_INLINE char *decimal_unsigned(char *out, uint64_t number)
{
	if (number < DECIMAL_GROUP)
		return decimal_short(out, (uint32_t)number);
	uint64_t upper = number / DECIMAL_GROUP;
	if (upper < DECIMAL_GROUP)
		out = decimal_short(out, (uint32_t)upper);
	else
		out = decimal_group(decimal_short(out, (uint32_t)(upper / DECIMAL_GROUP)),
		                    (uint32_t)(upper % DECIMAL_GROUP));
	return decimal_group(out, (uint32_t)(number % DECIMAL_GROUP));
}

DECIMAL_INLINE char *decimal_signed(char *out, int64_t number)
{
	*out = '-';
	return decimal_unsigned(out + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

#endif
