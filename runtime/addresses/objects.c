#include "runtime/addresses/objects.h"

#include <elf.h>
#include <stdio.h>

#include "base/text.h"
#include "runtime/addresses/extents.h"
#include "runtime/addresses/image_symbol.h"
#include "runtime/core/code/code.h"
#include "runtime/core/system/own_stack.h"

enum { MOST_BLOCKS = 1 << 20, MOST_SYMBOLS = 1 << 18, MOST_LIBRARY_FRAMES = 32 };

/* Without a limit on its size, the main thread's stack is said to reach down to the next mapping. */
#define LARGEST_STACK ((uintptr_t)1 << 36)

static struct extents blocks = EXTENTS_OF_AT_MOST(MOST_BLOCKS), stacks = EXTENTS_OF_AT_MOST(MOST_BLOCKS);

/* Caches, whose `detail` tells one library from a later one in its place. A function's `id` is 1 if it is a library's. */
static struct extents variables = EXTENTS_OF_AT_MOST(MOST_SYMBOLS), functions = EXTENTS_OF_AT_MOST(MOST_SYMBOLS);

/* The block that the thread is allocating, whose pages the allocator may touch. */
static THREAD_LOCAL struct memory_object allocation;

/* The starts of names: of binaries, and of mangled functions, such as templates that were compiled into the program. */
static const char *const library_files[] = {
	"libtracecc", "libc.",   "libc-",   "ld-",     "libstdc++", "libc++",    "libgfortran", "libflang", "libifcore",
	"libintlc",   "libgomp", "libomp.", "libomp-", "libiomp",   "libmpi",    "libopen-",    "libpmix",  "libmca_",
	"mca_",       "libucm",  "libucp",  "libucs",  "libuct",    "libfabric", NULL};
static const char *const library_functions[] = {"_ZSt", "_ZNSt",     "_ZNKSt",     "_ZNSa",    "_ZN9__gnu_cxx", "_Znw",
                                                "_Zna", "_ZN5Eigen", "_ZN6Kokkos", "_Fortran", "_start",        NULL};

static struct lazy_definition any_stack = {.definition = {.type = TYPE_MEMORY_OBJECT, .label = "(stacks)"}},
			      elsewhere = {.definition = {.type = TYPE_MEMORY_OBJECT,
                                                          .label = "(small blocks and mappings)"}};

static uint32_t define_variable(const struct image *image, const struct image_symbol *symbol)
{
	char label[NAME_MAX + 32];
	if (*symbol->name)
		return code_id(TYPE_MEMORY_OBJECT, (const void *)symbol->start);
	snprintf(label, sizeof label, "(rest of %s)", *image->name ? basename(image->name) : "the executable");
	return definition_id(&(struct definition){.type = TYPE_MEMORY_OBJECT, .label = label});
}

struct symbol_query {
	const struct image *image;
	uintptr_t address;
	unsigned type;
	struct address_extent found;
};

static void search_symbol(void *context)
{
	struct symbol_query *search = context;
	struct image_symbol symbol = image_symbol_at(search->image, search->address, search->type);
	uint32_t id = search->type == STT_OBJECT ? define_variable(search->image, &symbol)
	                                         : text_starts_with_any(symbol.name, library_functions);
	search->found = (struct address_extent){
		.start = symbol.start, symbol.end - symbol.start, id, (uint32_t)image_stamp(search->image)};
}

static uint32_t symbol_id(const struct image *image, uintptr_t address, unsigned type)
{
	struct extents *cache = type == STT_OBJECT ? &variables : &functions;
	uint32_t stamp = (uint32_t)image_stamp(image);
	struct address_extent known;
	while ((known = extents_find(cache, address)).size && known.detail != stamp)
		extents_remove(cache, address);
	if (known.size)
		return known.id;
	struct symbol_query search = {image, address, .type = type};
	own_stack_run(search_symbol, &search);
	extents_add(cache, search.found);
	return search.found.id;
}

static bool is_library_code(uintptr_t address)
{
	struct image image;
	return image_find((const void *)address, &image) &&
	       (text_starts_with_any(basename(image.name), library_files) || symbol_id(&image, address, STT_FUNC));
}

uint32_t objects_own_code(struct stack_frame *frame, uint32_t type)
{
	struct stack_frame outer = *frame;
	for (int skipped = 0; is_library_code(frame_address(&outer)); skipped++)
		if (skipped == MOST_LIBRARY_FRAMES || !stack_step(&outer, type))
			return code_id(type, (const void *)frame_address(frame));
	*frame = outer;
	return code_id(type, (const void *)frame_address(frame));
}

struct memory_object objects_find(uintptr_t address)
{
	struct address_extent block = extents_find(&blocks, address);
	struct image image;
	if (block.size)
		return (struct memory_object){block.id, block.detail};
	if (image_find((const void *)address, &image))
		return (struct memory_object){.id = symbol_id(&image, address, STT_OBJECT)};
	if (extents_find(&stacks, address).size)
		return (struct memory_object){.id = definition_lazy_id(&any_stack)};
	return allocation.id ? allocation : (struct memory_object){.id = definition_lazy_id(&elsewhere)};
}

void objects_begin_thread(void)
{
	struct stack_bounds stack = stack_bounds();
	uintptr_t size = stack.high - stack.low < LARGEST_STACK ? stack.high - stack.low : LARGEST_STACK;
	extents_add(&stacks, (struct address_extent){.start = stack.high - size, size});
}

void objects_end_thread(void)
{
	extents_remove(&stacks, stack_bounds().high - 1);
}

/* A function that is called from several places may be the program's own allocator, so its caller is part of the name. */
static void name_allocation(struct stack_frame *frame)
{
	uint32_t site = objects_own_code(frame, TYPE_MEMORY_OBJECT), caller = 0;
	if (stack_step(frame, TYPE_MEMORY_OBJECT) && !is_library_code(frame_address(frame)))
		caller = code_id(TYPE_MEMORY_OBJECT_CALLER, (const void *)frame_address(frame));
	allocation = (struct memory_object){site, caller};
}

static bool begin_allocation(void)
{
	struct thread *thread = thread_self && !thread_hidden ? thread_acquire() : NULL;
	if (!thread)
		return false;
	struct hold hold = hold_begin(NULL);
	name_allocation(&FRAME_OF_CALLER);
	hold_end(&hold);
	thread_release(thread);
	return true;
}

static void end_allocation(const void *block, size_t size)
{
	struct thread *thread = thread_acquire();
	struct hold hold = hold_begin(NULL);
	struct address_extent extent = {.start = (uintptr_t)block, size, allocation.id, allocation.caller};
	if (thread && block && !extents_add(&blocks, extent))
		definition_note(PARAVER_ADDRESSES_NOTE
		                "there were too many large blocks at once, so some count as small ones");
	allocation.id = 0;
	hold_end(&hold);
	if (thread)
		thread_release(thread);
}

static void release(const void *block)
{
	HOLD(NULL);
	extents_remove(&blocks, (uintptr_t)block);
}

const struct address_hooks objects_hooks = {begin_allocation, end_allocation, release};
