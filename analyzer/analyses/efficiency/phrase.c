#include "analyzer/analyses/efficiency/phrase.h"

#include <string.h>

#include "analyzer/analyses/view.h"
#include "analyzer/read/labels.h"
#include "base/units.h"

const char *phrase_printf(struct phrases *phrases, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *text = g_strdup_vprintf(format, values);
	va_end(values);
	return g_string_chunk_insert(phrases->texts, text);
}

const char *phrase_time(struct phrases *phrases, double time)
{
	return phrase_printf(phrases, "%s", units_time((uint64_t)CLAMP(time, 0, 0x1p62)).text);
}

const char *phrase_label(struct phrases *phrases, uint32_t type, int64_t value)
{
	g_autofree char *label = view_label(phrases->use->trace, type, value);
	return labels_value(phrases->use->trace->labels, type, value)
	               ? phrase_printf(phrases, "%s", label)
	               : phrase_printf(phrases, "%s %s", type_is_mpi_call(type) ? "MPI call" : "region", label);
}

const char *phrase_rank(struct phrases *phrases, uint32_t task)
{
	return phrase_printf(phrases, "rank %u (task %u)", task, task + 1);
}

const char *phrase_thread(struct phrases *phrases, uint32_t index)
{
	const struct trace_row *row = &phrases->use->trace->rows[index];
	return phrase_printf(phrases, "thread %u of rank %u (%s)", row->thread, row->task, row->name);
}

struct label_location phrase_code_location(const struct phrases *phrases, uint32_t index)
{
	const struct code_time *code = time_use_code(phrases->use, index);
	return label_location(
		labels_value(phrases->use->trace->labels, type_row((uint32_t)code->key.major)->line_type, code->line));
}

const char *phrase_code_name(struct phrases *phrases, uint32_t index)
{
	const struct code_time *code = time_use_code(phrases->use, index);
	return index ? phrase_label(phrases, (uint32_t)code->key.major, (int64_t)code->key.minor) : "a parallel region";
}

const char *phrase_code(struct phrases *phrases, uint32_t index)
{
	const char *name = phrase_code_name(phrases, index);
	struct label_location location = phrase_code_location(phrases, index);
	if (!index || strstr(name, "(parallel at ") || (*location.text && strstr(name, location.text)))
		return name;
	bool parallel = (uint32_t)time_use_code(phrases->use, index)->key.major == TYPE_OMP_FUNCTION;
	return phrase_printf(phrases, "%s'%s'%s", parallel ? "the parallel region of " : "", name,
	                     *location.text ? phrase_printf(phrases, " (%s)", location.text) : "");
}
