/* jump_target.h: the frames that were open when a jmp_buf or a context was set, by the buffer's address. It calls no
 * malloc. Only the buffer's user touches a target, which stays for the next buffer at that
 * address. */
#ifndef RUNTIME_FUNCTIONS_JUMP_TARGET_H
#define RUNTIME_FUNCTIONS_JUMP_TARGET_H

#include <stddef.h>
#include <stdint.h>

enum { JUMP_TARGET_NEAR_WORDS = 52 };

struct jump_target {
	const void *buffer;
	struct jump_target *next;
	uint64_t stack;      /* the ID of the thread's own stack or of the fiber; 0 if it is not known */
	uint32_t depth;      /* how many frames that stack had open */
	uint32_t hidden;     /* thread_hidden */
	uint32_t calls;      /* how many untraced calls it had in progress */
	uint32_t kept;       /* how many words, at the start, are the IDs of frames */
	uint32_t kept_calls; /* how many pairs of words, after those, are untraced calls */
	uint32_t *far_words; /* NULL until the near ones are too few */
	uint32_t near_words[JUMP_TARGET_NEAR_WORDS];
};

/* NULL if the buffer has none. */
struct jump_target *jump_target_find(const void *buffer);

/* Adds a target if the buffer has none. NULL if there is no memory. */
struct jump_target *jump_target_get(const void *buffer);

/* Returns the target's words, with room for `count`; NULL if there is no memory. */
uint32_t *jump_target_reserve(struct jump_target *target, size_t count);

static inline const uint32_t *jump_target_words(const struct jump_target *target)
{
	return target->far_words ? target->far_words + 1 : target->near_words;
}

#endif
