/* track.h: one view of a trace, packed for the report in bounded space. A track that does not fit keeps only the mixture
 * of values in each bin of time. */
#ifndef ANALYZER_REPORT_TRACK_H
#define ANALYZER_REPORT_TRACK_H

#include "analyzer/analyses/view.h"
#include "base/json.h"

/* The rows that the report has, which it calls lanes. */
struct kept_rows {
	uint32_t *of_row, count;
};

#define NO_LANE UINT32_MAX

/* Adds the view of that name to the model, which owns the result. Each form of the track takes about `bytes` at most. */
struct track *track_attach(struct model *model, const char *name, const struct kept_rows *lanes, size_t bytes);

/* Call before the model is freed. */
void track_clear(struct track *track);

/* Whether the track has only the mixture in each bin, or for a counter, the sum. */
bool track_is_reduced(const struct track *track);

uint64_t track_bin_length(const struct track *track);

/* The longest window in which the track should be exact wherever it lies, going by the busiest bin. */
double track_exact_length(const struct track *track);

/* Writes a `PackedTrack`, takes its size from `room`, and returns its view's name. NULL if it is empty or does not fit. */
const char *track_write(struct track *track, size_t *room, struct json *json);

/* Writes the bytes as base64. */
void track_write_bytes(struct json *json, const char *key, const struct bytes *bytes);

#endif
