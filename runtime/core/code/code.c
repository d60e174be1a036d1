#include "runtime/core/code/code.h"

#include "base/hash.h"
#include "runtime/core/record/id_cache.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/unwind/image.h"

enum { ADDRESS_ENTRIES = 1 << 14, BINARY_ENTRIES = 1024 };

/* The low bits of a key choose the entry, which holds the high bits. Names share the cache of addresses. */
static id_cache_entry addresses[ADDRESS_ENTRIES], binaries[BINARY_ENTRIES];

/* Returns 0 if the key is not there. */
static uint32_t recall(uint64_t key)
{
	uint32_t id;
	return id_cache_find(&addresses[key % ADDRESS_ENTRIES], key, &id) ? id : 0;
}

static uint32_t remember(uint64_t key, uint32_t id)
{
	return id_cache_store(&addresses[key % ADDRESS_ENTRIES], key, id);
}

/* Carries a definition's subject to the tracer's stack, since the thread's may be small, and its ID back. */
struct code_request {
	const void *subject;
	uint32_t id;
};

static uint32_t define_on_own_stack(void (*define)(void *request), const void *subject)
{
	struct code_request request = {subject, 0};
	HOLD(NULL);
	own_stack_run(define, &request);
	return request.id;
}

/* The subject is an image. Its path and identity are kept as a definition of no type. */
static void define_binary(void *context)
{
	struct code_request *request = context;
	char path[PATH_MAX];
	struct binary_identity identity;
	image_identify(request->subject, path, &identity);
	request->id = definition_id(&(struct definition){.label = identity.text, .file = path});
}

static uint32_t define(uint32_t type, const struct image *image, uint64_t stamp, const void *address)
{
	id_cache_entry *entry = &binaries[stamp / 2 % BINARY_ENTRIES];
	uint32_t id;
	if (!id_cache_find(entry, stamp, &id) || !id)
		id = id_cache_store(entry, stamp, define_on_own_stack(define_binary, image));
	const struct definition *binary = definition_of(id);
	return definition_id(&(struct definition){.type = type,
	                                          .label = binary->label,
	                                          .file = binary->file,
	                                          .address = (uintptr_t)address - image->bias});
}

/* `key` is that of an address in a binary that is never unloaded. */
static __attribute__((noinline)) uint32_t find_in_image(uint32_t type, const void *address, uint64_t key)
{
	uint32_t id;
	struct image image;
	if (!image_find(address, &image))
		return definition_id(&(struct definition){.type = type, .address = 1});
	uint64_t stamp = image_stamp(&image);
	if ((id = recall(key ^ stamp)))
		return id;
	key ^= image_is_permanent(&image) ? 0 : stamp;
	return remember(key, define(type, &image, stamp, address));
}

uint32_t code_id(uint32_t type, const void *address)
{
	uint64_t key = hash_word((uint64_t)type << 36, (uintptr_t)address);
	uint32_t id = recall(key);
	return LIKELY(id) ? id : find_in_image(type, address, key);
}

bool code_is_permanent(const void *address)
{
	struct image image;
	return image_find(address, &image) && image_is_permanent(&image);
}

/* Reading names may load a library, and so wait for the loader's lock. A thread within dlopen holds that lock and may
 * need a name too. So no thread waits for the shared reader: if it is taken, the thread opens its own. */
static void define_name(void *context)
{
	struct code_request *request = context;
	const struct definition *definition = request->subject;
	static struct symbols shared;
	static _Atomic bool is_taken;
	struct symbols own = {0}, *symbols = atomic_exchange(&is_taken, true) ? &own : &shared;
	const char *name = symbols_find(symbols, definition->file, definition->label, definition->address)->name;
	request->id = definition_id(&(struct definition){.label = name ? name : SYMBOL_UNRESOLVED});
	if (symbols == &own)
		symbols_close(&own);
	else
		is_taken = false;
}

const char *code_name(uint32_t id)
{
	const struct definition *definition = definition_of(id);
	if (!definition->address)
		return definition->label;
	uint64_t key = hash_word(0, id);
	uint32_t name = recall(key);
	if (!name)
		name = remember(key, define_on_own_stack(define_name, definition));
	return definition_of(name)->label;
}
