#include "runtime/functions/jump_target.h"

#include "base/hash.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/pages.h"

enum { BUCKETS = 1 << 16 };

static struct jump_target *_Atomic buckets[BUCKETS];

static struct jump_target *_Atomic *bucket_of(const void *buffer)
{
	return &buckets[hash_word(0, (uintptr_t)buffer) % BUCKETS];
}

struct jump_target *jump_target_find(const void *buffer)
{
	struct jump_target *target = *bucket_of(buffer);
	while (target && target->buffer != buffer)
		target = target->next;
	return target;
}

struct jump_target *jump_target_get(const void *buffer)
{
	struct jump_target *target = jump_target_find(buffer);
	if (target)
		return target;
	HOLD(&core_lock);
	if ((target = pages_take(sizeof *target))) {
		*target = (struct jump_target){.buffer = buffer, .next = *bucket_of(buffer)};
		*bucket_of(buffer) = target;
	}
	return target;
}

/* The first of the far words is their capacity. */
uint32_t *jump_target_reserve(struct jump_target *target, size_t count)
{
	if (count > (target->far_words ? *target->far_words : JUMP_TARGET_NEAR_WORDS)) {
		uint32_t *words = pages_resize(target->far_words, (2 * count + 1) * sizeof *words);
		if (!words)
			return NULL;
		*words = (uint32_t)(2 * count);
		target->far_words = words;
	}
	return target->far_words ? target->far_words + 1 : target->near_words;
}
