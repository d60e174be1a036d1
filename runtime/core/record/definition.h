/* definition.h: what an event means. A source describes each function, region or call once, and records it by its
 * ID. */
#ifndef RUNTIME_CORE_RECORD_DEFINITION_H
#define RUNTIME_CORE_RECORD_DEFINITION_H

#include <stdatomic.h>
#include <stdint.h>

#include "runtime/core/api.h"
#include "spool/format.h"

struct definition {
	uint32_t type;      /* 0: no event, only a state */
	int64_t value;      /* 0, in one of the tracer's types: the merge numbers the type's labels */
	int64_t exit_value; /* the value when its frame closes */
	enum state state;   /* within its frame; 0 keeps the state, but makes an idle thread run */
	const char *label;  /* of the value */
	const char *file;   /* with `line`, for the type's line type */
	uint32_t line;
	uint64_t address; /* for code (code.h): its offset in the binary `file`, whose identity is `label` */
};

/* These need an acquired thread (thread.h). They do not call malloc, and they keep errno. */

/* Returns the same ID, above 0, for the same description. The texts are copied. */
uint32_t definition_id(const struct definition *definition) CORE_API(definition_id);

/* The ID that definition_id has given to a description, or 0. */
uint32_t definition_find(const struct definition *definition) CORE_API(definition_find);

extern const struct definition *const *_Atomic definition_by_id CORE_API(definition_by_id);

/* The description of an ID that definition_id returned. That of 0 is empty. */
HOT_INLINE const struct definition *definition_of(uint32_t id)
{
	return atomic_load_explicit(&definition_by_id, memory_order_acquire)[id];
}

/* Names a type that is not in types.def. */
void definition_label_type(uint32_t type, const char *label) CORE_API(definition_label_type);

/* Names one value of a type, which may be 0. */
void definition_label_value(uint32_t type, int32_t value, const char *label) CORE_API(definition_label_value);

/* Says that this process is member `rank` of a communicator. All members must use the same key; the world's is
 * SPOOL_WORLD and needs no call. */
void definition_communicator(uint64_t key, uint32_t rank) CORE_API(definition_communicator);

/* Stores words that recur (spool/links.h), and returns a new ID for them; 0 if there is none. Only for a row that keeps
 * messages. */
uint32_t definition_details(const uint64_t *words, size_t count) CORE_API(definition_details);

/* Puts a comment at the head of the trace, only once if several processes give the same text. */
void definition_note(const char *format, ...) CORE_API(definition_note) PRINTF_LIKE(1);

/* For the core: hands a label or a note to the mode. */
void definition_keep_text(enum spool_chunk_kind kind, uint64_t subject, const char *text);
extern _Atomic uint32_t definition_last_id;

/* For the core, with the lock: gives a new spool the definitions that a forked child has from its parent. */
void definition_append_inherited(void);

/* A definition in static storage, which gets its ID on first use. */
struct lazy_definition {
	struct definition definition;
	_Atomic uint32_t id;
};

HOT_INLINE uint32_t definition_lazy_id(struct lazy_definition *lazy)
{
	uint32_t id = atomic_load_explicit(&lazy->id, memory_order_acquire);
	if (UNLIKELY(!id)) {
		id = definition_id(&lazy->definition);
		atomic_store_explicit(&lazy->id, id, memory_order_release);
	}
	return id;
}

#endif
