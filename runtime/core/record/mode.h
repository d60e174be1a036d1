/* mode.h: what becomes of a row's words when its block is emptied. modes/ has a table of these operations for each value of
 * TRACECC_MODE. None of them calls malloc. */
#ifndef RUNTIME_CORE_RECORD_MODE_H
#define RUNTIME_CORE_RECORD_MODE_H

#include "runtime/core/record/row.h"
#include "spool/replay.h"

struct mode_words {
	const uint64_t *words;
	size_t count;
	uint64_t position;            /* of the first word, among all the row's */
	const struct replay_end *end; /* if not NULL, these are the row's last words in this mode */
	bool is_full;                 /* they fill a block, so they count against the limits on size */
};

struct mode_operations {
	enum row_omission omits;
	bool has_trace;
	size_t block_words;
	uint64_t unshown_flush_ns; /* a flush up to this long does not show as a frame */

	/* Called with the lock. */
	void *(*map_slot)(uint32_t row);         /* zeroed; NULL if it had to stop recording */
	void (*open_row)(struct thread *thread); /* the row's block is empty; may be NULL */
	void (*start)(void);                     /* recording has started */
	void (*keep_text)(enum spool_chunk_kind kind, uint64_t subject, const char *text); /* a label or a note */

	/* Unless it is NULL, it adds values to the row's OP_BEGIN. */
	void (*describe_row)(struct thread *thread);

	/* Skips the words that it has taken before. Called with the block's lock, on any thread. False if the spool
	 * refused. */
	bool (*take)(struct thread *thread, struct mode_words given);
};

#endif
