/* player.h: turns one row's words into records, in time order. It keeps only the open frames and a buffer. */
#ifndef PARAVER_WRITER_RECORDS_PLAYER_H
#define PARAVER_WRITER_RECORDS_PLAYER_H

#include "paraver-writer/index/cursor.h"
#include "paraver-writer/index/run.h"
#include "paraver-writer/record.h"
#include "spool/replay.h"

/* A player may write this many records beyond the place where it was told to stop. */
enum { PLAYER_OVERRUN = 272 + 2 * SPOOL_DETAILS_WORDS, PLAYER_LOOKAHEAD_WORDS = 1024 };

struct player {
	struct run *run;
	struct row_cursor cursor;
	struct clock_map clock;
	uint64_t *lookahead; /* a buffer that all of a worker's players share */

	struct replay replay;     /* its clock is at `word`, which has not yet been played */
	uint64_t word, time;      /* the next timed event; the word is 0 after the last */
	uint64_t events_in_state; /* how many timed events from the next one until the state changes */
	bool is_first_row;
	bool has_access;
	bool has_more_values; /* the line of `word` was full, and the next has the rest of its values */
	uint32_t tag;
	uint64_t communicator_key;
	int64_t communicator;
	uint64_t instance; /* UINT64_MAX while it is unknown, after lost words */
	struct spool_access access;
};

void player_open(struct player *player, struct run *run, struct spooled_process *process, const struct spooled_row *row,
                 uint32_t buffer_words, uint64_t *lookahead);

/* The key of the next record; false if none is left. */
static inline bool player_peek(const struct player *player, record_key *key)
{
	*key = record_key_at(player->time, player->tag);
	return player->word;
}

/* Writes records while their key is below `until` and `out` is below `full`. Returns the new end. */
struct merge_record *player_play(struct player *player, record_key until, struct merge_record *out,
                                 const struct merge_record *full);

#endif
