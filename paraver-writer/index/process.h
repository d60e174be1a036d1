/* process.h: one process's part of a spool, read once and indexed. */
#ifndef PARAVER_WRITER_INDEX_PROCESS_H
#define PARAVER_WRITER_INDEX_PROCESS_H

#include "paraver-writer/index/meanings.h"
#include "paraver-writer/index/row.h"

struct process {
	const char *path; /* NULL for a task that has no file */
	struct spool_process header;
	char *host, *program;
	uint32_t task;

	ARRAY(struct row) rows;   /* by id while indexing, then in the trace's order */
	ARRAY(uint32_t) meanings; /* of its definitions */
	ARRAY(struct spool_communicator) communicators;
	struct spool_instant last_instant, syncs[2]; /* the first and the last sync; 0 ticks where there is none */
	struct spool_end end; /* a killed process has CUT_KILLED, and the last time that it is known to have lived */
	uint64_t alive_ticks; /* its last heartbeat; 0 if the spool has none */
	uint64_t first_ticks, words, message_ends;
	uint64_t doubt_records;
	int64_t open_doubts;   /* raised, less settled */
	uint64_t intact_until; /* in ticks: later messages could not be counted from the first */
	char *damage;          /* what could not be read, or NULL */
	bool is_unpaired;      /* it left some messages uncounted, so none can be paired */
	bool live_is_gone;     /* it was in the memory of a node */
	int fds[2];            /* by place, or -1 */
};

/* What the processes of one worker share. */
struct process_reader {
	struct worker *worker;
	struct facts *facts;
	struct meanings *meanings;
	char *buffer;
	int open_files;
	uint64_t bytes, bytes_indexed; /* of all events files, for the progress */
};

/* Reads only the header. Without a readable one, the process is taken for a serial run of its own. */
void process_identify(struct process_reader *reader, struct process *process, const char *path);

/* Reads the rest, and adds what it declares to the facts and meanings. */
void process_index(struct process_reader *reader, struct process *process);

/* Reads bytes that the index found. */
void process_read(struct process_reader *reader, struct process *process, enum place place, void *data, size_t bytes,
                  uint64_t offset);

/* Returns the descriptor of one of its files, until process_close; -1 for a live file that does not exist. */
int process_open(struct process_reader *reader, struct process *process, enum place place);
void process_close(struct process *process);

#endif
