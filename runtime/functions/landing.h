/* landing.h: what was open where a jmp_buf or a context was set, by the buffer's address. It takes no lock and calls
 * no malloc. A landing belongs to whoever may use its buffer, and stays for the next buffer at that address. */
#ifndef RUNTIME_FUNCTIONS_LANDING_H
#define RUNTIME_FUNCTIONS_LANDING_H

#include <stddef.h>
#include <stdint.h>

enum { LANDING_NEAR_WORDS = 52 };

struct landing {
	const void *buffer;
	struct landing *next;
	uint64_t stack;      /* the number of the thread's own stack or of the fiber; 0 if it is not known */
	uint32_t depth;      /* how many frames that stack had open */
	uint32_t hidden;     /* thread_hidden */
	uint32_t call_words; /* the words start with the untraced calls (throttle_save), */
	uint32_t kept;       /* and go on with so many of the frames */
	uint32_t *far_words; /* NULL until the near ones are too few */
	uint32_t near_words[LANDING_NEAR_WORDS];
};

/* NULL if the buffer has none. */
struct landing *landing_find(const void *buffer);

/* Adds it if it is new. NULL if there is no memory. */
struct landing *landing_get(const void *buffer);

/* Returns the landing's words, with room for `count`; NULL if there is no memory. */
uint32_t *landing_reserve(struct landing *landing, size_t count);

static inline const uint32_t *landing_words(const struct landing *landing)
{
	return landing->far_words ? landing->far_words + 1 : landing->near_words;
}

#endif
