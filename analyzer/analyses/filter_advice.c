#include "analyzer/analyses/filter_advice.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/model/pass.h"
#include "base/text.h"
#include "base/units.h"
#include "paraver-writer/prv/syntax.h"

enum { FEWEST_CALLS = 1000, LONGEST_CALL_NS = 10000 };

/* The size of the records as text. */
struct trace_size {
	const struct trace *trace;
	uint64_t bytes, function_bytes, function_lines;
	struct trace_record last;
	bool in_function_line;
};

/* The length of a field in a .prv, with its colon. */
static uint64_t field_size(uint64_t number)
{
	char text[1 + DECIMAL_ROOM];
	return (uint64_t)(prv_put_field(text, number) - text);
}

static uint64_t object_size(const struct trace *trace, uint32_t cpu, uint32_t row)
{
	return field_size(cpu) + field_size(1) + field_size(trace->rows[row].task + 1) +
	       field_size(trace->rows[row].thread + 1);
}

static uint64_t body_size(const struct trace *trace, const struct trace_record *record)
{
	if (record->kind == RECORD_EVENT)
		return field_size(record->type) + field_size((uint64_t)record->value);
	if (record->kind == RECORD_STATE)
		return field_size(record->end) + field_size(record->state);
	const struct trace_message *message = record->message;
	return 3 * field_size(record->time) + object_size(trace, message->receiver_cpu, message->receiver) +
	       field_size((uint64_t)message->size) + field_size((uint64_t)message->tag);
}

static void add_sizes(void *context, const struct trace_record *records, size_t count)
{
	struct trace_size *sizes = context;
	for (const struct trace_record *record = records; record < records + count; record++) {
		uint64_t size = body_size(sizes->trace, record);
		if (!record_continues_line(record, &sizes->last)) {
			size += strlen("1\n") + object_size(sizes->trace, record->cpu, record->row) +
			        field_size(record->time);
			sizes->in_function_line = record->kind == RECORD_EVENT && record->type == TYPE_USER_FUNCTION;
			sizes->function_lines += sizes->in_function_line;
		}
		sizes->bytes += size;
		sizes->function_bytes += sizes->in_function_line ? size : 0;
		sizes->last = *record;
	}
}

static bool is_short_and_frequent(const struct profile_entry *entry)
{
	const struct entry_sums *sums = &entry->figures.sums;
	return entry->figures.kind == KIND_FUNCTION &&
	       (sums->untraced_calls ||
	        (sums->calls >= FEWEST_CALLS && sums->inclusive / sums->calls < LONGEST_CALL_NS));
}

static int compare_calls(const void *a, const void *b)
{
	uint64_t first = (*(const struct profile_entry *const *)a)->figures.sums.calls;
	uint64_t second = (*(const struct profile_entry *const *)b)->figures.sums.calls;
	return (first < second) - (first > second);
}

static void write_rule(const struct profile_entry *function, FILE *file)
{
	const struct entry_sums *sums = &function->figures.sums;
	g_autoptr(GString) pattern = g_string_new(NULL);
	for (const char *letter = function->name; *letter; letter++)
		g_string_append_printf(pattern, strchr("*?[\\#\"'", *letter) ? "\\%c" : "%c", *letter);
	fputs("exclude function ", file);
	text_write_plain(file, pattern->str);
	fprintf(file, "  # %" PRIu64 " calls of %s%s\n", sums->calls + sums->untraced_calls,
	        units_time(sums->inclusive / MAX(sums->calls + sums->estimated_calls, 1)).text,
	        sums->untraced_calls ? ", throttled" : "");
}

char *filter_advice_write(const struct profile *profile, struct trace *trace, FILE *file)
{
	struct trace_size sizes = {.trace = trace};
	pass_read(trace, add_sizes, &sizes);
	g_autoptr(GPtrArray) functions = g_ptr_array_new();
	double calls = 0;
	MAP_EACH (struct profile_entry, entry, &profile->entries) {
		if (is_short_and_frequent(entry)) {
			g_ptr_array_add(functions, entry);
			calls += (double)entry->figures.sums.calls;
		}
	}
	g_ptr_array_sort(functions, compare_calls);

	double saved = MIN(1, 2 * calls / (double)MAX(sizes.function_lines, 1)) * (double)sizes.function_bytes;
	char *sentence = !functions->len ? g_strdup("No function is both short and called often, so the filter has no "
	                                            "rule and the trace would be no smaller.")
	                                 : g_strdup_printf("Without %u function%s, the trace would be about %.1f%% "
	                                                   "smaller: %s in place of %s, uncompressed.",
	                                                   functions->len, functions->len > 1 ? "s" : "",
	                                                   100 * saved / (double)sizes.bytes,
	                                                   units_size(sizes.bytes - (uint64_t)saved).text,
	                                                   units_size(sizes.bytes).text);
	fprintf(file,
	        "# For tracecc --trace-filter: the functions that were throttled, or called %d times or more for under "
	        "%s each.\n"
	        "# A trace does not tell user regions from functions; a region that is listed must be taken out of the "
	        "source.\n# %s\n",
	        FEWEST_CALLS, units_time(LONGEST_CALL_NS).text, sentence);
	for (guint i = 0; i < functions->len; i++)
		write_rule(functions->pdata[i], file);
	return sentence;
}
