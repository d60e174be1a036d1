#include "runtime/devices/common/memo.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* An entry is its key, and then its value. */
static int compare_keys(const void *first, const void *second)
{
	uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
	return (a > b) - (a < b);
}

static uint64_t *find(struct memo *memo, uint64_t key)
{
	uint64_t **node = tfind(&key, &memo->tree, compare_keys);
	return node ? *node : NULL;
}

static uint64_t *add(struct memo *memo, uint64_t key)
{
	uint64_t *entry = malloc(sizeof key + memo->value_size);
	if (entry && tsearch(memcpy(entry, &key, sizeof key), &memo->tree, compare_keys))
		return entry;
	free(entry);
	return NULL;
}

void memo_put(struct memo *memo, uint64_t key, const void *value)
{
	pthread_mutex_lock(&memo->mutex);
	uint64_t *entry = find(memo, key);
	if (entry || (entry = add(memo, key)))
		memcpy(entry + 1, value, memo->value_size);
	pthread_mutex_unlock(&memo->mutex);
}

bool memo_get(struct memo *memo, uint64_t key, void *value)
{
	pthread_mutex_lock(&memo->mutex);
	const uint64_t *entry = find(memo, key);
	if (entry)
		memcpy(value, entry + 1, memo->value_size);
	pthread_mutex_unlock(&memo->mutex);
	return entry;
}

void memo_forget(struct memo *memo, uint64_t key)
{
	pthread_mutex_lock(&memo->mutex);
	uint64_t *entry = find(memo, key);
	tdelete(&key, &memo->tree, compare_keys);
	pthread_mutex_unlock(&memo->mutex);
	free(entry);
}
