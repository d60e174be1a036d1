#include "analyzer/write/loops.h"

#include <inttypes.h>
#include <math.h>

#include "analyzer/analyses/loops/survey.h"
#include "analyzer/analyses/view.h"
#include "analyzer/analyses/wording.h"
#include "analyzer/write/paragraph.h"
#include "base/json.h"

static const char *name_of(const struct sequence *sequence, uint32_t index)
{
	const struct sequence_symbol *symbol = sequence_symbol(sequence, index);
	if (!symbol->type)
		return intern_format("a send to rank %u", sequence->trace->rows[symbol->value].task);
	g_autofree char *name = view_name(sequence->trace, symbol->type, symbol->value);
	return wording_place(name, wording_line(sequence->trace, symbol->line_type, symbol->line));
}

static struct table odd_table(const struct sequence *sequence, const struct loop_survey *survey)
{
	static const struct column columns[] = {{"iteration", "Iteration", UNIT_NONE},
	                                        {"from_ns", "Start", UNIT_TIME},
	                                        {"time_ns", "Time", UNIT_TIME},
	                                        {"reason", "It is odd because it", UNIT_NONE}};
	struct table table = TABLE_OF(columns);
	for (const struct odd_iteration *odd = survey->odd; odd < survey->odd + survey->odd_count; odd++) {
		table_count(&table, odd->number);
		table_count(&table, odd->time.from);
		table_count(&table, odd->time.to - odd->time.from);
		table_text(&table, !odd->has_other_calls ? "is slow"
		                   : odd->extra == NO_SYMBOL
		                           ? "lacks some calls"
		                           : intern_format("also has %s", name_of(sequence, odd->extra)));
	}
	return table;
}

static void add_unless_zero(struct table *table, uint64_t number)
{
	if (number)
		table_count(table, number);
	else
		table_text(table, NULL);
}

static void add_loop(struct table *table, const struct sequence *sequence, const struct loop *loop,
                     const struct loop_survey *survey)
{
	table_count(table, loop->iterations);
	table_count(table, loop->runs);
	table_text(table, loop->is_inner ? "inner" : loop->is_rhythm ? "rhythm" : "main");
	table_text(table, name_of(sequence, loop->marker.symbol));
	uint64_t times[] = {loop->span.from - trace_span(sequence->trace).from,
	                    loop->span.from,
	                    loop->span.to,
	                    loop->time,
	                    (uint64_t)loop->median,
	                    (uint64_t)loop->lower_quartile,
	                    (uint64_t)loop->upper_quartile,
	                    (uint64_t)survey->mean,
	                    (uint64_t)survey->deviation,
	                    survey->shortest,
	                    survey->longest};
	for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
		table_count(table, times[i]);
	table_real(table, loop->drift);
	table_count(table, survey->slow_count);
	table_count(table, survey->different_count);
	add_unless_zero(table, survey->rhythm);
	add_unless_zero(table, survey->first);
	add_unless_zero(table, survey->last);
}

static const char *count_of(uint64_t count, const char *one, const char *several)
{
	return intern_format("%" PRIu64 " %s", count, count == 1 ? one : several);
}

static void write_main_loop(const struct sequence *sequence, const struct loop *loop, const struct loop_survey *survey,
                            bool is_first, FILE *file)
{
	struct time_window span = trace_span(sequence->trace);
	paragraph_write(file, "",
	                intern_format("A loop of %" PRIu64
	                              " iterations lasts %s, %.0f%% of the run, after a start-up of %s. Each has %s.",
	                              loop->iterations, wording_time(loop->time),
	                              100 * (double)loop->time / (double)(span.to - span.from),
	                              wording_time(loop->span.from - span.from),
	                              name_of(sequence, loop->marker.symbol)));
	if (loop->runs > 1)
		paragraph_write(file, "  Runs:    ",
		                intern_format("the program runs this loop %" PRIu64
		                              " times, and these figures are of the last.",
		                              loop->runs));
	paragraph_write(file, "  Period:  ",
	                intern_format("%s. Half of the usual iterations take from %s to %s, and all from %s to %s.",
	                              wording_time((uint64_t)loop->median),
	                              wording_time((uint64_t)loop->lower_quartile),
	                              wording_time((uint64_t)loop->upper_quartile), wording_time(survey->shortest),
	                              wording_time(survey->longest)));
	paragraph_write(file, "  Drift:   ",
	                loop->drift == 0
	                        ? "none beyond the spread."
	                        : intern_format("the last quarter's iterations take %.0f%% %s than the first's.",
	                                        fabs(100 * loop->drift), loop->drift > 0 ? "longer" : "less time"));
	if (survey->last)
		paragraph_write(file, "  Typical: ",
		                is_first ? intern_format("--iterations %" PRIu64 "-%" PRIu64
		                                         ", which every subcommand takes as its window.",
		                                         survey->first, survey->last)
		                         : intern_format("--from %" PRIu64 "ns --to %" PRIu64 "ns",
		                                         survey->stretch.from, survey->stretch.to));
	paragraph_write(file, "  Odd:     ",
	                !survey->odd_count
	                        ? "none."
	                        : intern_format("%s other calls%s, and %s slow.%s",
	                                        count_of(survey->different_count, "makes", "make"),
	                                        survey->rhythm > 1
	                                                ? intern_format(", one in every %" PRIu64, survey->rhythm)
	                                                : "",
	                                        count_of(survey->slow_count, "more is", "more are"),
	                                        survey->odd_count < survey->slow_count + survey->different_count
	                                                ? " These are the longest."
	                                                : ""));
	struct table odd = odd_table(sequence, survey);
	if (survey->odd_count) {
		fputs("\n", file);
		table_write(&odd, FORMAT_TEXT, file);
	}
	table_clear(&odd);
}

static void write_text(const struct loops *loops, const struct loop_survey *surveys, FILE *file)
{
	const struct sequence *sequence = loops->sequence;
	if (!loops->count)
		paragraph_write(file, "",
		                sequence->count > 1
		                        ? "The run has no structure: no sequence of its calls and regions repeats."
		                        : "The run has no structure to show: the trace has no calls or regions that "
		                          "could repeat.");
	for (size_t i = 0; i < loops->count; i++) {
		const struct loop *loop = &loops->items[i];
		fputs(i ? "\n" : "", file);
		if (i == 0 || (!loop->is_inner && !loop->is_rhythm))
			write_main_loop(sequence, loop, &surveys[i], i == 0, file);
		else
			paragraph_write(file, "",
			                intern_format("%s has %" PRIu64 " iterations%s of %s, each with %s.",
			                              loop->is_inner ? "An inner loop"
			                                             : "Seen from its odd iterations, the loop",
			                              loop->iterations, loop->is_inner ? " in all," : "",
			                              wording_time((uint64_t)loop->median),
			                              name_of(sequence, loop->marker.symbol)));
	}
}

void loops_write(const struct loops *loops, enum format format, FILE *file)
{
	static const struct column columns[] = {{.key = "iterations"},
	                                        {.key = "runs"},
	                                        {.key = "kind"},
	                                        {.key = "marker"},
	                                        {.key = "start_up_ns"},
	                                        {.key = "from_ns"},
	                                        {.key = "to_ns"},
	                                        {.key = "time_ns"},
	                                        {.key = "period_ns"},
	                                        {.key = "lower_quartile_ns"},
	                                        {.key = "upper_quartile_ns"},
	                                        {.key = "mean_ns"},
	                                        {.key = "deviation_ns"},
	                                        {.key = "minimum_ns"},
	                                        {.key = "maximum_ns"},
	                                        {.key = "drift"},
	                                        {.key = "slow"},
	                                        {.key = "different"},
	                                        {.key = "different_every"},
	                                        {.key = "representative_first"},
	                                        {.key = "representative_last"}};
	const struct sequence *sequence = loops->sequence;
	struct loop_survey surveys[LOOPS_MOST];
	struct table table = TABLE_OF(columns);
	for (size_t i = 0; i < loops->count; i++) {
		surveys[i] = loop_survey(sequence, &loops->items[i]);
		add_loop(&table, sequence, &loops->items[i], &surveys[i]);
	}
	if (format == FORMAT_TEXT) {
		write_text(loops, surveys, file);
	} else if (format == FORMAT_CSV) {
		table_write(&table, format, file);
	} else {
		struct json json = {file, .is_spaced = true};
		json_begin(&json, NULL, '{');
		json_count(&json, "rank", sequence->trace->rows[sequence->row].task);
		json_begin(&json, "loops", '[');
		for (size_t i = 0; i < loops->count; i++) {
			struct table odd = odd_table(sequence, &surveys[i]);
			json.space = "\n";
			json_begin(&json, NULL, '{');
			table_write_members(&table, i, json_value(&json, NULL));
			table_write(&odd, format, json_value(&json, "odd"));
			json_end(&json, '}');
			table_clear(&odd);
		}
		fputs("]}\n", file);
	}
	table_clear(&table);
}
