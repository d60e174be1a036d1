/* memo.h: a few bytes remembered for each of a driver's handles. Any thread may use it. */
#ifndef RUNTIME_DEVICES_COMMON_MEMO_H
#define RUNTIME_DEVICES_COMMON_MEMO_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct memo {
	pthread_mutex_t mutex;
	size_t value_size;
	void *tree;
};

#define MEMO_OF(type)                                         \
	{                                                     \
		PTHREAD_MUTEX_INITIALIZER, sizeof(type), NULL \
	}

/* Replaces what the key had. With no memory left, it has nothing. */
void memo_put(struct memo *memo, uint64_t key, const void *value);

/* False, with `value` untouched, if the key has nothing. */
bool memo_get(struct memo *memo, uint64_t key, void *value);

void memo_forget(struct memo *memo, uint64_t key);

#endif
