/* io_calls.h: a trace's calls of POSIX I/O, stdio and MPI-IO, each with its file and its bytes. */
#ifndef ANALYZER_ANALYSES_IO_CALLS_H
#define ANALYZER_ANALYSES_IO_CALLS_H

#include "analyzer/model/model.h"

enum io_interface { IO_POSIX, IO_STDIO, IO_MPI };
enum io_direction { IO_OTHER, IO_READ, IO_WRITE, IO_DIRECTIONS };

/* A value of TYPE_IO_FILE, of TYPE_IO_FILE_NAME or of TYPE_IO_DESCRIPTOR: the best that the trace tells. */
struct io_file {
	uint32_t type; /* 0 if it tells none */
	int64_t value;
};

struct io_call {
	uint32_t row;
	struct io_file file;
	enum io_interface interface;
	enum io_direction direction;
	bool is_nonblocking; /* so its time is not the transfer's */
	uint64_t entered, time;
	int64_t requested, moved; /* bytes; below 0 if the call tells none */
};

/* Each row's calls come in order. */
void io_calls_attach(struct model *model, void (*visit)(void *context, const struct io_call *call), void *context);

/* The caller frees it. */
char *io_file_name(const struct trace *trace, struct io_file file);

#endif
