/* blob.h: a file of byte strings, each with a checksum. A failure to write shows only as blobs that cannot be read. */
#ifndef ANALYZER_MODEL_INDEX_BLOB_H
#define ANALYZER_MODEL_INDEX_BLOB_H

#include <glib.h>
#include <stdint.h>

#include "base/array.h"

struct blob {
	uint64_t offset;
	uint32_t size, checksum;
};

struct blob_file {
	int fd;
	uint64_t size;     /* with what is held */
	struct bytes held; /* not yet written */
	bool has_failed;
};

struct blob blob_append(struct blob_file *file, const void *data, size_t size);
void blob_flush(struct blob_file *file);

/* NULL if the blob is damaged. */
GBytes *blob_read(const struct blob_file *file, struct blob blob);

/* The same two, for a blob that is compressed in the file. */
struct blob blob_append_deflated(struct blob_file *file, const void *data, size_t size);
GBytes *blob_read_deflated(const struct blob_file *file, struct blob blob);

#endif
