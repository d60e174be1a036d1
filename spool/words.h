/* words.h: writes events as words, off the hot path. Each returns the new end. */
#ifndef SPOOL_WORDS_H
#define SPOOL_WORDS_H

#include "spool/format.h"

static inline uint64_t *words_put_timed(uint64_t *out, enum spool_operation operation, uint32_t argument,
                                        uint64_t ticks)
{
	*out++ = spool_word(OP_BASE, 0, 0);
	*out++ = ticks;
	*out++ = spool_word(operation, argument, 0);
	return out;
}

static inline uint64_t *words_put_zero(uint64_t *out, uint32_t type)
{
	*out++ = spool_word(OP_VALUE, 0, type);
	return out;
}

/* Always wide, so that a word's position does not depend on the rate at which ticks became nanoseconds. */
static inline uint64_t *words_put_value(uint64_t *out, uint32_t type, uint64_t value)
{
	*out++ = spool_word(OP_WIDE_VALUE, 0, type);
	*out++ = value;
	return out;
}

#endif
