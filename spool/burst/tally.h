/* tally.h: counts the ends of the messages that burst mode leaves out. Should the process or its peers record in
 * detail before or after, the counts keep those messages with their own partners. */
#ifndef SPOOL_BURST_TALLY_H
#define SPOOL_BURST_TALLY_H

#include "spool/format.h"

enum {
	TALLY_PLACES = 256,
	TALLY_CHANNELS = 192,
	TALLY_MOST_WORDS = TALLY_CHANNELS * sizeof(struct spool_message) / 8,
};

struct message_tally {
	struct tally_channel {
		uint64_t head; /* as in a message, with the count as its argument; 0 if the place is free */
		uint64_t communicator, order;
		int64_t tag;
	} places[TALLY_PLACES];
	uint32_t channels;
	/* A program with a new tag for each message would fill the spool with counts. Unless they are known to be
	 * needed, they are given up when the table is full. */
	bool is_needed, is_given_up;
};

/* These may write the counts, and return the new end. */
uint64_t *message_tally_count(struct message_tally *tally, const struct spool_message *end, uint64_t *out);
uint64_t *message_tally_put(struct message_tally *tally, uint64_t *out);

#endif
