#include "runtime/functions/landing.h"

#include <stdatomic.h>

#include "base/hash.h"
#include "runtime/core/system/pages.h"

enum { BUCKETS = 1 << 16, POOL_LANDINGS = 1023 };

static struct landing *_Atomic buckets[BUCKETS];

static struct pool {
	_Atomic size_t taken;
	struct landing landings[POOL_LANDINGS];
} * _Atomic pool;

static struct landing *_Atomic *bucket_of(const void *buffer)
{
	return &buckets[hash_word(0, (uintptr_t)buffer) % BUCKETS];
}

static struct landing *allocate(void)
{
	for (;;) {
		struct pool *old = pool, *fresh;
		size_t index = old ? old->taken++ : POOL_LANDINGS;
		if (index < POOL_LANDINGS)
			return &old->landings[index];
		if (!(fresh = pages_resize(NULL, sizeof *fresh)))
			return NULL;
		if (!atomic_compare_exchange_strong(&pool, &old, fresh))
			pages_resize(fresh, 0);
	}
}

struct landing *landing_find(const void *buffer)
{
	struct landing *landing = *bucket_of(buffer);
	while (landing && landing->buffer != buffer)
		landing = landing->next;
	return landing;
}

struct landing *landing_get(const void *buffer)
{
	struct landing *landing = landing_find(buffer);
	if (landing || !(landing = allocate()))
		return landing;
	landing->buffer = buffer;
	while (!atomic_compare_exchange_weak(bucket_of(buffer), &landing->next, landing))
		continue;
	return landing;
}

/* The far words follow their capacity. */
uint32_t *landing_reserve(struct landing *landing, size_t count)
{
	if (count > (landing->far_words ? *landing->far_words : LANDING_NEAR_WORDS)) {
		uint32_t *words = pages_resize(landing->far_words, (2 * count + 1) * sizeof *words);
		if (!words)
			return NULL;
		*words = (uint32_t)(2 * count);
		landing->far_words = words;
	}
	return landing->far_words ? landing->far_words + 1 : landing->near_words;
}
