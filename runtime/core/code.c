#include "runtime/core/code.h"

#include <pthread.h>

#include "paraver-writer/hash.h"
#include "runtime/core/image.h"
#include "runtime/core/lock.h"

enum { ANSWER_BITS = 14, BINARY_PLACES = 1024 };

/* A cache that needs no lock: an entry that two threads wrote at once fails its check. */
struct memo {
	_Atomic uint64_t check;
	_Atomic uint32_t id;
};

static struct memo answers[1 << ANSWER_BITS], binaries[BINARY_PLACES];

static uint32_t recall(const struct memo *memo, uint64_t key)
{
	uint32_t id = atomic_load_explicit(&memo->id, memory_order_acquire);
	return atomic_load_explicit(&memo->check, memory_order_relaxed) == key + id ? id : 0;
}

static uint32_t remember(struct memo *memo, uint64_t key, uint32_t id)
{
	atomic_store_explicit(&memo->check, key + id, memory_order_relaxed);
	atomic_store_explicit(&memo->id, id, memory_order_release);
	return id;
}

/* A definition of no type keeps the binary's path and identity. */
static __attribute__((noinline)) uint32_t define_binary(const struct image *image)
{
	struct hold hold;
	char path[PATH_MAX];
	struct binary_identity identity;
	hold_begin(&hold);
	image_identify(image, path, &identity);
	hold_end(&hold);
	return definition_id(&(struct definition){.label = identity.text, .file = path});
}

static uint32_t define(uint32_t type, const struct image *image, uint64_t stamp, const void *address)
{
	struct memo *memo = &binaries[stamp / 2 % BINARY_PLACES];
	uint32_t id = recall(memo, stamp);
	const struct definition *binary = definition_of(id ? id : remember(memo, stamp, define_binary(image)));
	return definition_id(&(struct definition){.type = type,
	                                          .label = binary->label,
	                                          .file = binary->file,
	                                          .address = (uintptr_t)address - image->bias});
}

static struct memo *answer_for(uint64_t key)
{
	return &answers[key >> (64 - ANSWER_BITS)];
}

uint32_t code_id(uint32_t type, const void *address)
{
	uint64_t key = hash_word((uint64_t)type << 36, (uintptr_t)address);
	uint32_t id = recall(answer_for(key), key);
	if (LIKELY(id))
		return id;

	struct image image;
	if (!image_find(address, &image))
		return definition_id(&(struct definition){.type = type, .address = 1});
	uint64_t stamp = image_stamp(&image);
	if ((id = recall(answer_for(key ^ stamp), key ^ stamp)))
		return id;
	key ^= image_is_permanent(&image) ? 0 : stamp;
	return remember(answer_for(key), key, define(type, &image, stamp, address));
}

const void *code_unwind_table(const void *address)
{
	struct image image;
	return image_find(address, &image) ? image.unwind_table : NULL;
}

/* One thread at a time may call it, and the name lasts until the next call. */
static const char *look_up_name(const struct definition *definition)
{
	static struct symbols symbols;
	const char *name = symbols_find(&symbols, definition->file, definition->label, definition->address)->name;
	return name ? name : SYMBOL_UNRESOLVED;
}

const char *code_name(uint32_t id)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	const struct definition *definition = definition_of(id);
	if (!definition->address)
		return definition->label;
	uint64_t key = hash_word(0, id);
	uint32_t name = recall(answer_for(key), key);
	if (!name) {
		struct hold hold;
		hold_begin(&hold);
		pthread_mutex_lock(&mutex);
		name = definition_id(&(struct definition){.label = look_up_name(definition)});
		pthread_mutex_unlock(&mutex);
		hold_end(&hold);
		remember(answer_for(key), key, name);
	}
	return definition_of(name)->label;
}
