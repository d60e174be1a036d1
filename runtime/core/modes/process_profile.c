#include "runtime/core/modes/process_profile.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/map.h"
#include "events/types.h"
#include "profile/task.h"
#include "runtime/core/modes/profiler.h"
#include "runtime/core/record/block.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/system/child.h"
#include "runtime/core/system/pages.h"
#include "symbols/symbols.h"

/* The key is a type and a value. */
struct named_value {
	struct map_key key;
	const struct definition *definition;
	bool is_line;
};

struct profile_names {
	struct map values;
	struct symbols symbols;
	char construct[SPOOL_TEXT_BYTES];
	char line[SPOOL_TEXT_BYTES], problem[SPOOL_TEXT_BYTES];
};

/* The key is a kind of chunk, and a subject or the hash of a note. */
struct kept_text {
	struct map_key key;
	const char *text;
};

static struct map texts = {
	.item_size = sizeof(struct kept_text), .limit = SPOOL_MAX_ARGUMENT, .allocator = &pages_allocator};

void process_profile_keep_text(enum spool_chunk_kind kind, uint64_t subject, const char *text)
{
	if (kind == CHUNK_VALUE_LABEL) /* a profile takes these from definitions */
		return;
	subject = kind == CHUNK_NOTE ? hash_text(0, text) : subject;
	struct kept_text *kept = map_get(&texts, kind, subject);
	char *copy = kept && (!kept->text || strcmp(kept->text, text) != 0) ? pages_take(strlen(text) + 1) : NULL;
	if (copy)
		kept->text = memcpy(copy, text, strlen(text) + 1);
}

static const char *find_text(enum spool_chunk_kind kind, uint64_t subject)
{
	HOLD(&core_lock);
	const struct kept_text *kept = map_find(&texts, kind, subject);
	return kept ? kept->text : NULL;
}

static void add_notes(struct profile *profile)
{
	HOLD(&core_lock);
	MAP_EACH (struct kept_text, kept, &texts)
		if (kept->key.major == CHUNK_NOTE && kept->text)
			profile_add_note(profile, kept->text);
}

bool process_profile_take(struct thread *thread, struct mode_words given)
{
	profiler_take(thread, row_is_device(thread) ? find_text(CHUNK_ROW_LABEL, thread->row) : NULL, given);
	return true;
}

static void add_name(struct profile_names *names, uint32_t type, int64_t value, const struct definition *definition,
                     bool is_line)
{
	struct named_value *named = type ? map_get(&names->values, type, (uint64_t)value) : NULL;
	if (named && !named->definition)
		*named = (struct named_value){named->key, definition, is_line};
}

static const char *name_type(void *context, uint32_t type)
{
	(void)context;
	return type_row(type)->label ? type_row(type)->label : find_text(CHUNK_TYPE_LABEL, type);
}

static struct symbol symbol_of(struct profile_names *names, const struct definition *definition)
{
	if (!definition->address)
		return (struct symbol){definition->label, definition->file, .line = definition->line};
	const struct symbol *symbol = symbols_find_for(&names->symbols, definition->type, definition->file,
	                                               definition->label, definition->address);
	bool is_site = definition->type == TYPE_CALLER || label_directive(definition->type, definition->state);
	if (names->symbols.problem && (names->symbols.reader || !is_site))
		snprintf(names->problem, sizeof names->problem,
		         "functions of %s are shown as " SYMBOL_UNRESOLVED ": %s", definition->file,
		         names->symbols.problem);
	return *symbol;
}

static const char *name_value(void *context, uint32_t type, int64_t value)
{
	struct profile_names *names = context;
	const struct named_value *named = map_find(&names->values, type, (uint64_t)value);
	if (!named)
		return NULL;
	struct symbol symbol = symbol_of(names, named->definition);
	const struct definition *code = named->definition;
	const char *directive = code->address ? label_directive(code->type, code->state) : NULL;
	if (directive && !named->is_line) {
		label_construct(names->construct, sizeof names->construct, symbol.name, directive,
		                symbol.line ? symbol.file : code->file, symbol.line, code->address);
		return names->construct;
	}
	if (!named->is_line)
		return symbol.name ? symbol.name : SYMBOL_UNRESOLVED;
	snprintf(names->line, sizeof names->line, "%u (%s)", symbol.line, basename(symbol.file));
	return names->line;
}

static const char *name_inlined_into(void *names, int64_t id, uint32_t levels)
{
	const struct symbol *symbol = symbol_of(names, definition_of((uint32_t)id)).caller;
	while (symbol && --levels)
		symbol = symbol->caller;
	return symbol ? symbol->name : NULL;
}

static void add_rows(struct profile *profile, struct profile_row *const *rows, size_t count, bool is_at_exit)
{
	struct profile_names names = {.values = MAP_WITH(&pages_allocator, struct named_value, 2 * SPOOL_MAX_ARGUMENT)};
	bool has_addresses = false;
	for (uint32_t id = 1, last = definition_last_id; id <= last; id++) {
		const struct definition *definition = definition_of(id);
		has_addresses |= definition->address != 0;
		uint32_t stack = type_first_level(definition->type), type = stack ? stack : definition->type;
		add_name(&names, type, stack ? id : profiler_value(definition), definition, false);
		add_name(&names, type_row(type)->line_type, id, definition, true);
	}
	add_notes(profile);
	/* Only the search for names needs malloc. */
	if (has_addresses && is_at_exit && !child_can_allocate())
		strcpy(names.symbols.no_reader, "the program ended within malloc");
	if (rows_first->slot.end.cut_short)
		profile_add_note(profile, rows_first->slot.end.cut_short == CUT_EXITED
		                                  ? "cut short: a process ended without MPI_Finalize"
		                                  : "cut short: recording stopped early");
	profile_task_add(profile, this_process.id.rank, rows, count,
	                 &(struct profile_labels){name_type, name_value, &names, name_inlined_into});
	if (*names.problem)
		profile_add_note(profile, names.problem);
	symbols_close(&names.symbols);
	map_clear(&names.values);
}

/* In the order of a trace's rows. They are nearly sorted, and qsort may call malloc. */
static void list_threads(struct thread **threads, size_t count)
{
	struct thread *thread = rows_first;
	for (size_t listed = 0; listed < count; listed++, thread = thread->next) {
		size_t place = listed;
		for (; place && threads[place - 1]->slot.order > thread->slot.order; place--)
			threads[place] = threads[place - 1];
		threads[place] = thread;
	}
}

struct profile *process_profile(bool is_at_exit)
{
	size_t count = 0;
	FOR_EACH_ROW (row)
		count += !row->mode->has_trace;
	struct profile_row **rows = pages_resize(NULL, (count + 1) * sizeof(struct profile_row *));
	struct thread **threads = pages_resize(NULL, (count + 1) * sizeof(struct thread *));
	struct profile *profile = rows && threads ? profile_new(&pages_allocator) : NULL;
	if (profile)
		list_threads(threads, count);
	for (size_t i = 0; profile && i < count; i++) {
		struct thread *thread = threads[i];
		block_catch_up(thread);
		HOLD(block_lock(thread));
		rows[i] = profiler_copy(thread);
		if (!rows[i] && thread->slot.order < ORDER_DEVICE)
			profile_add_note(profile, "there was no memory for some threads, which are left out");
	}
	if (profile && count)
		add_rows(profile, rows, count, is_at_exit);
	for (size_t i = 0; rows && i < count; i++)
		profile_row_free(rows[i]);
	pages_resize((void *)rows, 0);
	pages_resize((void *)threads, 0);
	return profile;
}
