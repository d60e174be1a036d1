/* profile.h: where the time went, by function, call path, MPI call, kernel and counter.
 *
 * A profile_row sums the events of one row (a thread, or a device's queue) by type and value. The rows of a task are
 * then added to a profile, which is keyed by labels, so that the profiles of several processes can be combined.
 *
 * Memory is bounded whatever the length of the run. Nothing here exits, locks or uses global data. When memory or a
 * limit runs out, the profile keeps what it has and gets a note. Times are nanoseconds. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/allocator.h"
#include "base/table.h"
#include "profile/row.h"

/* Each returns NULL if there is no label. The text need only last until the next call. */
struct profile_labels {
	const char *(*type)(void *context, uint32_t type);
	const char *(*value)(void *context, uint32_t type, int64_t value);
	void *context;
};

/* NULL without memory. */
struct profile *profile_new(const struct allocator *allocator);
void profile_free(struct profile *profile);

/* Adds all the rows of one task, after profile_row_end. NULL rows are skipped. */
void profile_add_task(struct profile *profile, uint32_t rank, struct profile_row *const *rows, size_t count,
                      const struct profile_labels *labels);

/* A sentence on how the run was recorded or what it lacks. Equal notes are kept once.
 * A TRACE_EVENT_COST_NOTE is not kept, but gives the estimate of the tracer's overhead. */
void profile_add_note(struct profile *profile, const char *note);

/* The profile as bytes for profile_combine on the same kind of machine, after `margin` bytes for the caller's use. The
 * caller frees them with the profile's allocator. NULL without memory. */
void *profile_pack(const struct profile *profile, size_t margin, size_t *size);

/* Adds the packed profile of other tasks. False if the bytes are not one. */
bool profile_combine(struct profile *profile, const void *packed, size_t size);

enum { PROFILE_USUAL_LINES = 30 };

/* As text, a table shows its `lines` largest rows. CSV and JSON have all. False if memory ran out. */
bool profile_write(const struct profile *profile, enum format format, size_t lines, FILE *file);

/* The same, but CSV and JSON are cut to `lines` too. */
bool profile_write_largest(const struct profile *profile, enum format format, size_t lines, FILE *file);

#endif
