/* labels.h: the names that a .pcf gives to states, event types and their values. */
#ifndef ANALYZER_READ_LABELS_H
#define ANALYZER_READ_LABELS_H

#include "analyzer/read/lines.h"

/* As in Paraver, a line that cannot be understood is skipped. */
struct pcf_labels *labels_read(struct line_reader *lines);
void labels_free(struct pcf_labels *labels);

/* Each returns NULL if there is no label. States have their usual names unless the .pcf gives others. */
const char *labels_state(const struct pcf_labels *labels, uint32_t state);
const char *labels_type(const struct pcf_labels *labels, uint32_t type);
const char *labels_value(const struct pcf_labels *labels, uint32_t type, int64_t value);

/* The types that have labels, as uint32_t in ascending order. */
GArray *labels_types(const struct pcf_labels *labels);

/* Calls `visit` for each labelled value of the type, in no particular order. */
void labels_each_value(const struct pcf_labels *labels, uint32_t type,
                       void (*visit)(void *context, uint32_t type, int64_t value, const char *label), void *context);

/* Finds a type by its label, or else by the label's first word (a counter's name), whatever the case. */
bool labels_find_type(const struct pcf_labels *labels, const char *label, uint32_t *type);

#endif
