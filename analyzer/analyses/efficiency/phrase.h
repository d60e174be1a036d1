/* phrase.h: the parts of the findings' sentences. A code is given by its index in the time use. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_PHRASE_H
#define ANALYZER_ANALYSES_EFFICIENCY_PHRASE_H

#include "analyzer/analyses/efficiency/time_use.h"
#include "events/label.h"

struct phrases {
	const struct time_use *use;
	GStringChunk *texts; /* holds every result */
};

const char *phrase_printf(struct phrases *phrases, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *phrase_time(struct phrases *phrases, double time);
const char *phrase_label(struct phrases *phrases, uint32_t type, int64_t value);
const char *phrase_rank(struct phrases *phrases, uint32_t task);
const char *phrase_thread(struct phrases *phrases, uint32_t index);

/* A code's source line, its name, and both. */
struct label_location phrase_code_location(const struct phrases *phrases, uint32_t index);
const char *phrase_code_name(struct phrases *phrases, uint32_t index);
const char *phrase_code(struct phrases *phrases, uint32_t index);

#endif
