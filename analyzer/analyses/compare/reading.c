#include "analyzer/analyses/compare/reading.h"

#include "analyzer/analyses/compare/profile_json.h"
#include "analyzer/analyses/loops/loops.h"
#include "analyzer/analyses/trace_profile.h"
#include "analyzer/model/pass.h"
#include "tools-common/intern.h"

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

static struct table list_table(const void *profile, const char *key)
{
	struct table table = profile_table(profile, key);
	if (table.failed)
		tool_exit(EXIT_FAILURE, "memory ran out while a profile was made.");
	return table;
}

/* A trace's profile is read as profile mode's is, so that one can be compared with the other. */
struct compared_run reading_trace(struct trace *trace)
{
	const struct profile *profile = NULL;
	const struct sequence *sequence = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model)) {
		profile = trace_profile_attach_with(model, (struct trace_profile_options){.is_brief = true});
		sequence = sequence_attach(model, 0);
	}
	struct compared_run run = {.path = intern_text(trace->path), .span = trace_span(trace)};
	run_read(&run, true, list_table, profile);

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
	*run = (struct compared_run){.path = intern_text(path)};
	if (g_file_get_contents(path, &text, &size, &error))
		return profile_json_read(text, size, whole, run);
	tool_say("%s.", error->message);
	return false;
}
