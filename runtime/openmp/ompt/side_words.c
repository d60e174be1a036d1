#include "runtime/openmp/ompt/side_words.h"

#include <pthread.h>

#include "base/map.h"
#include "runtime/core/system/pages.h"

struct side_word {
	struct map_key key;
	uint64_t word;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map words;

static void forget_in_child(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	words = MAP_WITH(&pages_allocator, struct side_word, UINT32_MAX);
}

static void prepare(void)
{
	forget_in_child();
	pthread_atfork(NULL, NULL, forget_in_child);
}

static void take_lock(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, prepare);
	pthread_mutex_lock(&lock);
}

uint64_t side_word_load(const void *task, enum side_word_kind kind)
{
	take_lock();
	const struct side_word *item = map_find(&words, (uintptr_t)task, kind);
	uint64_t word = item ? item->word : 0;
	pthread_mutex_unlock(&lock);
	return word;
}

void side_word_store(const void *task, enum side_word_kind kind, uint64_t word)
{
	take_lock();
	struct side_word *item = word ? map_get(&words, (uintptr_t)task, kind) : NULL;
	if (item)
		item->word = word;
	else
		map_remove(&words, (uintptr_t)task, kind);
	pthread_mutex_unlock(&lock);
}
