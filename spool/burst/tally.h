/* tally.h: counts the sends and receives that burst mode leaves out. Messages are matched by their order, so without
 * the counts, those that the process or its peers record in detail before or after would get the wrong partners. */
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
		uint64_t head; /* as in struct spool_message, with the count as argument; 0 if free */
		uint64_t communicator, order;
		int64_t tag;
	} places[TALLY_PLACES];
	uint32_t channels;
	/* A program with a new tag for each message would fill the spool with counts. So when the table is full,
	 * counting stops, unless the counts are known to be needed. */
	bool is_needed, is_given_up;
};

/* The first counts a send or receive, and writes only if it runs out of room. The second writes and resets all counts.
 * Both return the end of the output. */
uint64_t *message_tally_count(struct message_tally *tally, const struct spool_message *message, uint64_t *out);
uint64_t *message_tally_put(struct message_tally *tally, uint64_t *out);

#endif
