/* memory.c: the malloc family, for blocks of TRACECC_MEMORY_THRESHOLD or more. Calls go on to whichever allocator the
 * program has. While dlsym is looking for that allocator, its own calls get no memory, which it tolerates. */
#include <dlfcn.h>

#include "runtime/addresses/hooks.h"
#include "runtime/core/process/process.h"
#include "runtime/preload/intercept.h"
#include "runtime/preload/memory/block_set.h"

#define FRAME(name, value, state) CALL_FRAME(name##_frame, TYPE_MEMORY_CALL, value, STATE_##state, #name "()")

FRAME(malloc, 1, ALLOCATING);
FRAME(free, 2, FREEING);
FRAME(realloc, 3, ALLOCATING);
FRAME(calloc, 4, ALLOCATING);
FRAME(posix_memalign, 5, ALLOCATING);
FRAME(aligned_alloc, 16, ALLOCATING);
FRAME(memalign, 17, ALLOCATING);
FRAME(valloc, 18, ALLOCATING);

/* The blocks whose allocation was recorded, and those that address_hooks know. */
static struct block_set recorded, followed;

static size_t threshold = SIZE_MAX;
static size_t (*usable_size)(void *block); /* NULL if the allocator has none of its own */

__attribute__((constructor)) static void start(void)
{
	any_function *allocate = intercept_find("malloc"), *measure = intercept_find("malloc_usable_size");
	Dl_info allocator, measurer;
	if (dladdr((void *)allocate, &allocator) && dladdr((void *)measure, &measurer) &&
	    allocator.dli_fbase == measurer.dli_fbase)
		usable_size = (size_t(*)(void *))measure;
	threshold = process_settings()->memory_threshold;
}

HOT_INLINE void note_block(struct thread *thread, uint32_t pointer_type, uint32_t size_type, void *block,
                           bool is_recorded)
{
	thread_value(thread, pointer_type, (int64_t)(uintptr_t)block);
	if (is_recorded && usable_size)
		thread_value(thread, size_type, (int64_t)usable_size(block));
}

HOT_INLINE struct thread *begin_allocation(struct lazy_definition *frame, size_t size, const void *caller)
{
	struct thread *thread = intercept_begin(RECORD_MEMORY, frame, caller);
	if (thread)
		thread_value(thread, TYPE_MEMORY_SIZE, (int64_t)size);
	return thread;
}

HOT_INLINE void *end_allocation(struct lazy_definition *frame, void *block)
{
	struct thread *thread = intercept_end(frame);
	if (block)
		block_set_add(&recorded, block);
	if (thread) {
		note_block(thread, TYPE_MEMORY_POINTER_OUT, TYPE_MEMORY_ALLOCATED, block, block);
		thread_release(thread);
	}
	return block;
}

/* Returns the hooks that end_following needs, or NULL. */
HOT_INLINE const struct address_hooks *begin_following(size_t size)
{
	const struct address_hooks *hooks = LIKELY(size < threshold) ? NULL : address_hooks;
	return hooks && hooks->allocating() ? hooks : NULL;
}

HOT_INLINE void *end_following(const struct address_hooks *hooks, void *block, size_t size)
{
	if (hooks)
		hooks->allocated(block, size);
	if (hooks && block)
		block_set_add(&followed, block);
	return block;
}

HOT_INLINE void stop_following(void *block)
{
	const struct address_hooks *hooks = address_hooks;
	if (UNLIKELY(hooks) && block_set_remove(&followed, block))
		hooks->releasing(block);
}

static void find_allocator(void);

#define IS_FOUND(name) (LIKELY(next_##name) || (find_allocator(), NEXT(name)))

#define ALLOCATOR(name, parameters, arguments, size)                                                          \
	INTERCEPTOR(void *, name, parameters)                                                                 \
	{                                                                                                     \
		if (!IS_FOUND(name))                                                                          \
			return NULL;                                                                          \
		if (LIKELY((size) < threshold))                                                               \
			return next_##name arguments;                                                         \
		const struct address_hooks *hooks = begin_following(size);                                    \
		struct thread *thread =                                                                       \
			origin_lies_in_openmp(CALLER) ? NULL : begin_allocation(&name##_frame, size, CALLER); \
		if (thread)                                                                                   \
			thread_release(thread);                                                               \
		void *block = next_##name arguments;                                                          \
		return end_following(hooks, thread ? end_allocation(&name##_frame, block) : block, size);     \
	}

ALLOCATOR(malloc, (size_t size), (size), size)
ALLOCATOR(calloc, (size_t count, size_t size), (count, size), (count * size))
ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(valloc, (size_t size), (size), size)

INTERCEPTOR(int, posix_memalign, (void **block, size_t alignment, size_t size))
{
	const struct address_hooks *hooks = begin_following(size);
	struct thread *thread = size < threshold ? NULL : begin_allocation(&posix_memalign_frame, size, CALLER);
	if (thread)
		thread_release(thread);
	int error = NEXT(posix_memalign)(block, alignment, size);
	if (thread)
		end_allocation(&posix_memalign_frame, error ? NULL : *block);
	end_following(hooks, error ? NULL : *block, size);
	return error;
}

/* A recorded block stays recorded when it shrinks, or when it cannot grow. */
INTERCEPTOR(void *, realloc, (void *old, size_t size))
{
	if (!IS_FOUND(realloc))
		return NULL;
	stop_following(old);
	const struct address_hooks *hooks = begin_following(size);
	bool was_recorded = block_set_remove(&recorded, old);
	struct thread *thread;
	if (LIKELY(size < threshold && !was_recorded) || !(thread = begin_allocation(&realloc_frame, size, CALLER)))
		return end_following(hooks, next_realloc(old, size), size);
	note_block(thread, TYPE_MEMORY_POINTER_IN, TYPE_MEMORY_FREED, old, was_recorded);
	thread_release(thread);
	void *block = next_realloc(old, size);
	if (!block && size && was_recorded)
		block_set_add(&recorded, old);
	return end_following(hooks, end_allocation(&realloc_frame, block), size);
}

INTERCEPTOR(void, free, (void *block))
{
	if (!IS_FOUND(free))
		return;
	stop_following(block);
	struct thread *thread;
	if (LIKELY(!block_set_remove(&recorded, block)) ||
	    !(thread = intercept_begin(RECORD_MEMORY, &free_frame, CALLER))) {
		next_free(block);
		return;
	}
	note_block(thread, TYPE_MEMORY_POINTER_IN, TYPE_MEMORY_FREED, block, true);
	thread_release(thread);
	next_free(block);
	intercept_close(&free_frame);
}

/* Finds all four at the first call of any. A later search could run within dlerror, and would reset its state. */
static void find_allocator(void)
{
	find_malloc();
	find_calloc();
	find_realloc();
	find_free();
}
