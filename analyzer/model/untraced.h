/* untraced.h: a trace's reports of throttled functions, with each function as its traced calls name it. */
#ifndef ANALYZER_MODEL_UNTRACED_H
#define ANALYZER_MODEL_UNTRACED_H

#include "analyzer/model/model.h"
#include "base/map.h"
#include "events/untraced_report.h"

struct untraced_reader {
	const struct pcf_labels *labels;
	struct map values; /* of user functions and their lines, by type and the label's hash; filled at first need */
	bool has_values;
	uint32_t row;
	struct untraced_report report;
};

/* It lasts as long as the model. */
struct untraced_reader *untraced_reader_new(struct model *model);

/* Takes each event for which untraced_report_has holds. Returns the report that the event ends, or NULL. */
struct untraced_report *untraced_take(struct untraced_reader *reader, const struct model_row *row,
                                      const struct trace_record *event);

#endif
