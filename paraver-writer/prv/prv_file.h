/* prv_file.h: the .prv file, which all workers write together under a temporary name, in large aligned pieces. */
#ifndef PARAVER_WRITER_PRV_PRV_FILE_H
#define PARAVER_WRITER_PRV_PRV_FILE_H

#include "paraver-writer/workers/worker.h"

struct prv_file {
	struct worker *worker;
	const char *path;
	int fd;
	bool is_open, is_local, is_shared; /* shared: every worker can write to it; else worker 0 writes for all */
	bool is_compressed;
	uint64_t most_bytes; /* the size at which writing fails, to leave room on the disk */

	struct bytes text;  /* to be compressed */
	struct bytes bytes; /* to be written; on the leader, they belong at `offset` */
	uint64_t offset;    /* how far the file is written, or about to be */
	size_t leader;      /* the worker that holds the incomplete piece; the other workers follow in turn */
	uint64_t *sizes;
	struct parcel *parcels;

	/* What prv_file_share left for prv_file_write. */
	size_t due_from, due_bytes, kept_bytes;
	uint64_t due_offset;
};

/* `token` is a unique number, by which workers tell this file from one of the same name on another node's disk. */
void prv_file_open(struct prv_file *file, struct worker *worker, const char *path, bool compress, uint64_t token);

/* Where this worker puts its next text. */
static inline struct bytes *prv_file_text(struct prv_file *file)
{
	return file->is_compressed ? &file->text : &file->bytes;
}

/* On worker 0, before the first round: writes the complete pieces of its text. */
void prv_file_write_alone(struct prv_file *file);

/* Joins the workers' texts in order, and redistributes the bytes so that each worker has whole pieces. */
void prv_file_share(struct prv_file *file, bool last);

/* Writes this worker's pieces, without waiting for other workers. */
void prv_file_write(struct prv_file *file);

/* Closes the file, and fails if that reports an error. */
void prv_file_finish(struct prv_file *file);

/* Also accepts a struct that is all zeros. */
void prv_file_close(struct prv_file *file);

#endif
