/* spooled_process.h: one process's part of a spool, read once and indexed. */
#ifndef PARAVER_WRITER_INDEX_SPOOLED_PROCESS_H
#define PARAVER_WRITER_INDEX_SPOOLED_PROCESS_H

#include "paraver-writer/index/spooled_row.h"
#include "paraver-writer/index/trace_definitions.h"
#include "spool/chunk.h"
#include "spool/links.h"

/* The bytes from `start` to `end` of the events file as it was meant to be, and where they are. */
struct events_piece {
	uint64_t start, end, offset;
	enum word_place place;
};

/* Words that many events share: spool/links.h. */
struct spooled_details {
	const uint64_t *words; /* NULL if they are lost */
	uint32_t definition;   /* of the frame that they open, as an index in trace_definitions */
	uint8_t count, event_words, message_ends;
	bool has_links;
};

struct spooled_process {
	const char *path; /* NULL for a task that has no file */
	struct spool_process header;
	char *host, *program;
	uint32_t task;
	ARRAY(struct events_piece) pieces; /* the file itself, then the pages of the outbox that were not written */

	ARRAY(struct spooled_row) rows; /* by ID while indexing, then in the trace's order */
	ARRAY(uint32_t) definitions;    /* from a definition's ID to its index in trace_definitions */
	ARRAY(struct spooled_details) details;
	ARRAY(struct spool_communicator) communicators;
	struct spool_instant last_instant, syncs[2]; /* the first and the last sync; 0 ticks where there is none */
	struct spool_end end; /* a killed process has CUT_KILLED, and the last time that it is known to have lived */
	uint64_t alive_ticks; /* its last heartbeat; 0 if the spool has none */
	uint64_t first_ticks, words, message_ends;
	uint64_t ticks_in_ns; /* rounded up; set with the timebase, and not refined with it */
	uint64_t uncertain_records;
	uint64_t links, event_words; /* words that are about requests; words that are part of a line of the trace */
	int64_t unresolved_records;  /* records that make a message uncertain, less those that resolve one */
	uint64_t intact_until;       /* in ticks: words are lost here, so later messages cannot be matched */
	char *damage;                /* what could not be read, or NULL */
	bool is_unpaired;            /* some of its messages were not counted, so none can be matched */
	bool live_is_gone;           /* the live file was in a node's memory, and is lost */
	int fds[2];                  /* indexed by enum word_place; -1 if closed */
};

/* Whether the trace lists the MPI operations that the process left unfinished. */
static inline bool spooled_process_may_wait(const struct spooled_process *process)
{
	return process->links && !process->damage &&
	       (process->end.cut_short == CUT_KILLED || process->end.cut_short == CUT_EXITED);
}

/* The details that a word's argument names, or NULL. */
static inline const struct spooled_details *spooled_details_of(const struct spooled_process *process, uint64_t word)
{
	uint32_t index = spool_details_index(spool_argument(word));
	return index < process->details.count ? &process->details.items[index] : NULL;
}

/* The index in trace_definitions for the ID in a word. */
static inline uint32_t spooled_definition_of(const struct spooled_process *process, uint64_t word)
{
	if (spool_argument(word) < process->definitions.count)
		return process->definitions.items[spool_argument(word)];
	const struct spooled_details *details = spooled_details_of(process, word);
	return details ? details->definition : 0;
}

/* What the processes of one worker share. */
struct process_reader {
	struct worker *worker;
	struct catalog *catalog;
	struct trace_definitions *definitions;
	char *buffer;
	int open_files;
	uint64_t bytes, bytes_indexed; /* of all events files, for the progress */
};

/* Reads only the header. Without a readable one, the process is taken for a serial run of its own. */
void spooled_process_identify(struct process_reader *reader, struct spooled_process *process, const char *path);

/* Fills in a process that was identified, and adds its labels and definitions to those of the reader. */
void spooled_process_index(struct process_reader *reader, struct spooled_process *process);

/* A reader for all its chunks, until spooled_process_close. */
struct chunk_reader spooled_process_chunks(struct process_reader *reader, struct spooled_process *process);

/* Reads bytes that the index found. */
void spooled_process_read(struct process_reader *reader, struct spooled_process *process, enum word_place place,
                          void *data, size_t bytes, uint64_t offset);

/* Returns a descriptor that lasts until spooled_process_close; -1 for a live file that does not exist. */
int spooled_process_open(struct process_reader *reader, struct spooled_process *process, enum word_place place);
void spooled_process_close(struct spooled_process *process);

#endif
