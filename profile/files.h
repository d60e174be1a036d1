/* files.h: profile mode's files. A function that returns an int gives 0 or an errno value, and raises no signal. */
#ifndef PROFILE_FILES_H
#define PROFILE_FILES_H

#include "base/system/file.h"
#include "events/trace_name.h"
#include "profile/profile.h"

struct profile_paths {
	struct trace_path text, json;
};

/* Writes STEM.profile.txt and STEM.profile.json, where `output` is a trace's name, STEM.prv. Unless `replace`, it takes
 * the first number that is free, as a trace does. `paths` is set even if it fails. */
int profile_publish(const struct profile *profile, const char *output, bool replace, uint64_t run,
                    struct profile_paths *paths);

/* Adds a note if only `ranks` of the job's `all_ranks` are in the profile. */
void profile_note_absent_ranks(struct profile *profile, uint64_t ranks, uint64_t all_ranks);

#define SNAPSHOT_SUFFIX ".profile"

/* A snapshot is this header and one process's packed profile. */
struct snapshot_header {
	uint32_t checksum; /* CRC-32 of the rest of the file; snapshot_write sets it */
	uint32_t is_last;  /* the process reached its end */
	uint64_t run;
	uint32_t rank, ranks; /* 0 ranks: no MPI */
	char program[NAME_MAX + 1];
};

/* Replaces the file in one step. */
int snapshot_write(const char *path, const struct snapshot_header *header, const struct profile *profile);

/* Returns the header, followed by the packed profile, for free. NULL sets errno, to EIO if the file is damaged. */
struct snapshot_header *snapshot_read(const char *path, size_t *packed_bytes);

#endif
