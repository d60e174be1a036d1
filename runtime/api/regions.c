/* regions.c: tracecc.h's named regions, pauses and call path. */
#include <stdio.h>

#include "runtime/api/include/tracecc.h"
#include "runtime/common/name.h"
#include "runtime/core/code/code.h"
#include "runtime/core/process/process.h"
#include "runtime/core/record/id_cache.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"

enum { SITE_BITS = 12 };

/* The last definition that each call site had. */
static id_cache_entry sites[1 << SITE_BITS];

HOT_INLINE bool is_named(const struct definition *definition, const char *name)
{
	return definition->type == TYPE_USER_FUNCTION && strcmp(definition->label, name) == 0;
}

/* A site may pass the same buffer with another name in it, so the name is compared too. */
HOT_INLINE uint32_t define(const char *name, const char *file, uint32_t line)
{
	uint64_t hash = ((uintptr_t)name * 0x9e3779b97f4a7c15 + (uintptr_t)file + line) * 0xd6e8feb86659fd93;
	id_cache_entry *site = &sites[hash >> (64 - SITE_BITS)];
	uint32_t id;
	if (LIKELY(id_cache_find(site, hash, &id) && is_named(definition_of(id), name)))
		return id;
	name_check(name, strlen(name), SPOOL_TEXT_BYTES);
	id = definition_id(&(struct definition){.type = TYPE_USER_FUNCTION, .label = name, .file = file, .line = line});
	return id_cache_store(site, hash, id);
}

uint32_t tracecc_begin_at(const char *name, const char *file, uint32_t line)
{
	struct thread *thread = name ? thread_acquire_for(RECORD_USER) : NULL;
	if (UNLIKELY(!thread))
		return 0;
	uint32_t id = define(name, file, line);
	thread_enter(thread, id, clock_ticks());
	thread_release(thread);
	return id;
}

void(tracecc_begin)(const char *name)
{
	tracecc_begin_at(name, NULL, 0);
}

void tracecc_end(const char *name)
{
	struct thread *thread = name ? thread_acquire_for(RECORD_USER) : NULL;
	if (UNLIKELY(!thread))
		return;
	if (LIKELY(is_named(definition_of(thread->frames[(ptrdiff_t)thread->depth - 1]), name)))
		thread_pop(thread, clock_ticks());
	else if (!thread_leave_named(thread, TYPE_USER_FUNCTION, name, clock_ticks()))
		say_once("end", "tracecc_end(\"%s\") finds no open region of that name on its thread; it is ignored.",
		         name);
	thread_release(thread);
}

void tracecc_end_numbered(const uint32_t *region)
{
	struct thread *thread = *region ? thread_acquire_for(RECORD_USER) : NULL;
	if (LIKELY(thread)) {
		thread_leave(thread, *region, clock_ticks());
		thread_release(thread);
	}
}

void tracecc_pause(void)
{
	process_pause(true);
}
ALIAS(tracecc_pause_, tracecc_pause) __attribute__((nothrow));

void tracecc_resume(void)
{
	process_pause(false);
}
ALIAS(tracecc_resume_, tracecc_resume) __attribute__((nothrow));

size_t tracecc_call_path(char *path, size_t size)
{
	size_t length = 0;
	if (size)
		*path = '\0';
	struct thread *thread = thread_acquire_for(RECORD_USER);
	if (!thread)
		return 0;
	for (const uint32_t *id = thread->frames; id < thread->frames + thread->depth; id++) {
		size_t room = length < size ? size - length : 0;
		if (definition_of(*id)->type == TYPE_USER_FUNCTION)
			length += (size_t)snprintf(room ? path + length : NULL, room, "%s%s", length ? "/" : "",
			                           code_name(*id));
	}
	thread_release(thread);
	return length;
}
