#include "analyzer/analyses/compare/reading.h"

#include <math.h>

#include "analyzer/analyses/compare/profile_json.h"
#include "analyzer/analyses/loops/loops.h"
#include "analyzer/analyses/trace_profile.h"
#include "analyzer/model/pass.h"
#include "profile/efficiency.h"

/* Iterations that make other calls, such as a checkpoint's, are work and not noise. */
static void add_stretches(struct compared_run *run, const struct loops *loops)
{
	const struct loop *loop = loops->items;
	run->iterations = loop->iterations;
	run->median = loop->median;
	run->decile = loop->decile;
	run->decile_error = loop->decile_error;
	run->stretch_count = MIN(loop->iterations, RUN_STRETCHES);
	g_autoptr(IterationWalk) walk = iteration_walk_new(loops->sequence, &loop->marker);
	for (const struct iteration *iteration = &walk->iteration; iteration_next(walk);)
		run->stretches[(iteration->number - 1) * run->stretch_count / loop->iterations] +=
			iteration_calls(walk).set == loop->calls.set
				? (double)(iteration->time.to - iteration->time.from)
				: loop->median;
	for (uint64_t i = 0, before = 0, until; i < run->stretch_count; i++, before = until) {
		until = ((i + 1) * loop->iterations + run->stretch_count - 1) / run->stretch_count;
		run->stretches[i] *= (double)loop->iterations / (double)run->stretch_count / (double)(until - before);
	}
}

static enum run_table table_of(enum entry_kind kind)
{
	for (const struct run_section *section = run_sections; section->key; section++)
		if (g_strcmp0(section->key, profile_section_key(kind)) == 0)
			return section->table;
	return RUN_TABLES;
}

/* Takes the figures that the profile's JSON would have, so that a trace can be compared with a profile. */
static void add_entries(struct compared_run *run, const struct profile *profile)
{
	enum run_table tables[KIND_COUNT];
	for (enum entry_kind kind = 0; kind < KIND_COUNT; kind++)
		tables[kind] = table_of(kind);
	g_autofree uint32_t *indexes = g_new(uint32_t, profile->entries.count);
	for (uint32_t i = 0; i < profile->entries.count; i++) {
		const struct profile_entry *listed = profile_entry(profile, i);
		const struct entry_figures *figures = &listed->figures;
		if (tables[figures->kind] == RUN_TABLES)
			continue;
		bool is_path = figures->kind == KIND_PATH;
		struct run_entry entry =
			is_path ? g_array_index(run->entries, struct run_entry, indexes[figures->function])
				: run_entry_named(listed->name, listed->location);
		entry.table = tables[figures->kind];
		entry.kind = profile_kind_name(figures->kind);
		entry.calls = kind_is_called(figures->kind)
		                      ? (double)(figures->sums.calls + figures->sums.untraced_calls)
		                      : NAN;
		entry.samples = entry.table == RUN_SAMPLED ? (double)figures->sums.exclusive : 0;
		entry.time = (double)figures->ranks.most;
		indexes[i] =
			run_add(run, entry, is_path && figures->parent != NO_ITEM ? indexes[figures->parent] : NO_ITEM,
		                round((double)figures->threads.sum / (double)figures->threads.count));
	}
	run_finish(run);
}

static void add_totals(struct compared_run *run, const struct profile *profile)
{
	run->runtime = (double)profile->totals.duration;
	run->ranks = (uint32_t)profile->totals.ranks;
	struct table table = profile_efficiency_of_run(profile);
	for (size_t i = 0; i < RUN_EFFICIENCIES; i++)
		run->efficiencies[i] = table_get_number(&table, 0, run_efficiency_keys[i]);
	table_clear(&table);
}

struct compared_run reading_trace(struct trace *trace)
{
	const struct profile *profile = NULL;
	const struct sequence *sequence = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model)) {
		profile = trace_profile_attach_with(model, (struct trace_profile_options){.is_brief = true});
		sequence = sequence_attach(model, 0);
	}
	struct compared_run run = run_new(trace->path, profile->entries.count);
	run.span = trace_span(trace);
	add_totals(&run, profile);
	add_entries(&run, profile);

	struct loops loops = loops_find_in(sequence);
	g_autoptr(Model) second = NULL;
	if (!loops.count && trace->task_count > 1)
		loops = loops_read(trace, &second);
	if (loops.count)
		add_stretches(&run, &loops);
	return run;
}

bool reading_profile(const char *path, bool whole, struct compared_run *run)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;
	gsize size;
	*run = run_new(path, 0);
	if (g_file_get_contents(path, &text, &size, &error))
		return profile_json_read(text, size, whole, run);
	tool_say("%s.", error->message);
	return false;
}
