#include "analyzer/model/untraced.h"

#include "analyzer/read/labels.h"
#include "base/hash.h"

enum { MOST_VALUES = 1 << 24 };

struct labelled_value {
	struct map_key key;
	int64_t value;
};

struct untraced_reader *untraced_reader_new(struct model *model)
{
	struct untraced_reader *reader = model_alloc(model, sizeof *reader);
	reader->labels = model->trace->labels;
	reader->values = MAP_WITH(&model->pool, struct labelled_value, MOST_VALUES);
	return reader;
}

static void add_value(void *values, uint32_t type, int64_t value, const char *label)
{
	struct labelled_value *item = map_get(values, type, hash_text(0, label));
	if (item && value > item->value)
		item->value = value;
}

/* The value of `type` that has this label, or 0. */
static int64_t find_value(struct untraced_reader *reader, uint32_t type, const char *label)
{
	if (!reader->has_values) {
		labels_each_value(reader->labels, TYPE_USER_FUNCTION, add_value, &reader->values);
		labels_each_value(reader->labels, TYPE_USER_FUNCTION_LINE, add_value, &reader->values);
		reader->has_values = true;
	}
	const struct labelled_value *item = label ? map_find(&reader->values, type, hash_text(0, label)) : NULL;
	return item ? item->value : 0;
}

static void translate(struct untraced_reader *reader, struct untraced_function *function)
{
	int64_t value = find_value(reader, TYPE_USER_FUNCTION,
	                           labels_value(reader->labels, TYPE_THROTTLED_FUNCTION, function->value));
	const char *line = function->line ? labels_value(reader->labels, TYPE_THROTTLED_LINE, function->line) : NULL;
	if (value)
		*function = (struct untraced_function){TYPE_USER_FUNCTION, value,
		                                       find_value(reader, TYPE_USER_FUNCTION_LINE, line)};
	else
		function->type = TYPE_THROTTLED_FUNCTION;
}

struct untraced_report *untraced_take(struct untraced_reader *reader, const struct model_row *row,
                                      const struct trace_record *event)
{
	struct untraced_report *report = &reader->report;
	report->is_whole |= row->index != reader->row;
	reader->row = row->index;
	if (!untraced_report_take(report, event->time, event->type, event->value))
		return NULL;
	for (uint32_t i = 0; i < report->count; i++)
		translate(reader, &report->functions[i]);
	return report;
}
