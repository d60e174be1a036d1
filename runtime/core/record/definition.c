#include "runtime/core/record/definition.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/hash.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/recording.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/system/pages.h"
#include "spool/links.h"

enum { FIRST_TABLE_SIZE = 1024, LAST_ID = SPOOL_MAX_ARGUMENT - SPOOL_MOST_DETAILS };

struct definition_entry {
	struct definition definition; /* first, so that its address is the entry's */
	uint64_t hash;
	uint32_t id;
};

/* Read without the lock. An outgrown table is never freed, since threads may still be reading it. */
struct definition_table {
	size_t size;
	const struct definition **by_id; /* size / 2 entries */
	const struct definition_entry *_Atomic by_hash[];
};

static struct definition_table *_Atomic table;
_Atomic uint32_t definition_last_id = 1; /* ID 1 stands for whatever could not be defined */

static const struct definition nothing = {.label = "", .file = ""};
const struct definition *const *_Atomic definition_by_id = (const struct definition *const[]){&nothing, &nothing};

static const struct definition_entry *entry_of(uint32_t id)
{
	return (const struct definition_entry *)definition_of(id);
}

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

static bool equal(const struct definition *a, const struct definition *b)
{
	return a->type == b->type && a->value == b->value && a->exit_value == b->exit_value && a->state == b->state &&
	       a->line == b->line && a->address == b->address && strcmp(a->label, or_empty(b->label)) == 0 &&
	       strcmp(a->file, or_empty(b->file)) == 0;
}

static uint32_t find(const struct definition_table *in, const struct definition *definition, uint64_t hash)
{
	const struct definition_entry *entry;
	for (uint64_t index = hash; in && (entry = in->by_hash[index & (in->size - 1)]); index++)
		if (entry->hash == hash && equal(&entry->definition, definition))
			return entry->id;
	return 0;
}

static void insert(struct definition_table *into, const struct definition_entry *entry)
{
	uint64_t index = entry->hash;
	while (into->by_hash[index & (into->size - 1)])
		index++;
	into->by_id[entry->id] = &entry->definition;
	into->by_hash[index & (into->size - 1)] = entry;
}

static bool make_room(void)
{
	const struct definition_table *old = table;
	if (old && definition_last_id + 1 < old->size / 2)
		return definition_last_id < LAST_ID;
	size_t size = old ? 2 * old->size : FIRST_TABLE_SIZE;
	struct definition_table *grown = pages_take(sizeof *grown + size * sizeof(void *));
	if (definition_last_id == LAST_ID || !grown || !(grown->by_id = pages_take(size / 2 * sizeof(void *))))
		return false;
	grown->size = size;
	grown->by_id[0] = grown->by_id[1] = &nothing;
	for (uint32_t id = 2; id <= definition_last_id; id++)
		insert(grown, entry_of(id));
	definition_by_id = grown->by_id;
	table = grown;
	return true;
}

static void append(const struct definition_entry *entry)
{
	const struct definition *definition = &entry->definition;
	struct spool_definition stored = {
		entry->id,           definition->type, definition->value, definition->exit_value,
		definition->address, definition->line, definition->state};
	spool_append(&(struct spool_chunk_parts){CHUNK_DEFINITION, &stored, sizeof stored,
	                                         .texts = {definition->label, definition->file}});
}

void definition_append_inherited(void)
{
	for (uint32_t id = 2; id <= definition_last_id; id++)
		append(entry_of(id));
}

static uint32_t add(const struct definition *definition, uint64_t hash)
{
	const char *label = or_empty(definition->label), *file = or_empty(definition->file);
	struct definition_entry *entry =
		make_room() ? pages_take(sizeof *entry + strlen(label) + strlen(file) + 2) : NULL;
	if (!entry) {
		say_once("stopped",
		         "no room for more than %u regions and labels; recording stopped and the program goes on.",
		         definition_last_id);
		recording_stop(CUT_STOPPED);
		return 1;
	}
	char *texts = (char *)(entry + 1), *second = stpcpy(texts, label) + 1;
	stpcpy(second, file);
	*entry = (struct definition_entry){*definition, hash, definition_last_id + 1};
	entry->definition.label = texts;
	entry->definition.file = second;
	if (recording_phase == PHASE_RECORDING)
		append(entry);
	insert(table, entry);
	return ++definition_last_id;
}

static uint64_t hash_of(const struct definition *definition)
{
	uint64_t hash = hash_word((uint64_t)definition->type << 32 | definition->line, (uint64_t)definition->value);
	return hash_text(hash_text(hash ^ definition->address, definition->label), definition->file);
}

uint32_t definition_find(const struct definition *definition)
{
	return find(table, definition, hash_of(definition));
}

uint32_t definition_id(const struct definition *definition)
{
	uint64_t hash = hash_of(definition);
	uint32_t id = find(table, definition, hash);
	if (id || recording_phase == PHASE_STOPPED)
		return id ? id : 1;

	HOLD(&core_lock);
	if (!(id = find(table, definition, hash)))
		id = add(definition, hash);
	return id;
}

void definition_keep_text(enum spool_chunk_kind kind, uint64_t subject, const char *text)
{
	HOLD(&core_lock);
	if (recording_phase == PHASE_RECORDING)
		rows_mode->keep_text(kind, subject, or_empty(text));
}

void definition_label_type(uint32_t type, const char *label)
{
	definition_keep_text(CHUNK_TYPE_LABEL, type, label);
}

void definition_label_value(uint32_t type, int32_t value, const char *label)
{
	definition_keep_text(CHUNK_VALUE_LABEL, (uint64_t)(uint32_t)value << 32 | type, label);
}

void definition_communicator(uint64_t key, uint32_t rank)
{
	struct spool_communicator member = {key, rank};
	HOLD(&core_lock);
	if (recording_phase == PHASE_RECORDING)
		spool_append(&(struct spool_chunk_parts){CHUNK_COMMUNICATOR, &member, .fixed_bytes = sizeof member});
}

uint32_t definition_details(const uint64_t *words, size_t count)
{
	static uint32_t defined;
	HOLD(&core_lock);
	struct spool_details details = {SPOOL_MAX_ARGUMENT - defined};
	if (defined == SPOOL_MOST_DETAILS || recording_phase != PHASE_RECORDING ||
	    !spool_append(&(struct spool_chunk_parts){CHUNK_DETAILS, &details, sizeof details, .words = words,
	                                              .word_count = count}))
		return 0;
	defined++;
	return (uint32_t)details.id;
}

struct note_text {
	const char *format;
	va_list arguments;
};

static void keep_note(void *context)
{
	struct note_text *note = context;
	char text[SPOOL_TEXT_BYTES];
	vsnprintf(text, sizeof text, note->format, note->arguments);
	definition_keep_text(CHUNK_NOTE, 0, text);
}

void definition_note(const char *format, ...)
{
	struct note_text note = {.format = format};
	va_start(note.arguments, format);
	own_stack_run(keep_note, &note);
	va_end(note.arguments);
}
