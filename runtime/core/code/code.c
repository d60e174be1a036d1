#include "runtime/core/code/code.h"

#include "base/hash.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/unwind/image.h"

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

/* What is to be defined on a stack of its own, since the thread's may be small. */
struct request {
	const void *subject;
	uint32_t id;
};

static uint32_t define_aside(void (*define)(void *request), const void *subject)
{
	struct request request = {subject, 0};
	struct hold hold;
	hold_begin(&hold);
	own_stack_run(define, &request);
	hold_end(&hold);
	return request.id;
}

/* A definition of no type keeps the path and identity of the binary, whose image is the subject. */
static void define_binary(void *context)
{
	struct request *request = context;
	char path[PATH_MAX];
	struct binary_identity identity;
	image_identify(request->subject, path, &identity);
	request->id = definition_id(&(struct definition){.label = identity.text, .file = path});
}

static uint32_t define(uint32_t type, const struct image *image, uint64_t stamp, const void *address)
{
	struct memo *memo = &binaries[stamp / 2 % BINARY_PLACES];
	uint32_t id = recall(memo, stamp);
	const struct definition *binary =
		definition_of(id ? id : remember(memo, stamp, define_aside(define_binary, image)));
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

/* Reading names may load a library. A thread within dlopen holds the loader's lock and may need a name too, so it must
 * not wait for another's turn with the shared reader: it uses one of its own. */
static void define_name(void *context)
{
	struct request *request = context;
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
	uint32_t name = recall(answer_for(key), key);
	if (!name)
		name = remember(answer_for(key), key, define_aside(define_name, definition));
	return definition_of(name)->label;
}
