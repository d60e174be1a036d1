#include "spool/burst/tally.h"

#include "base/hash.h"

static uint64_t *put_channel(uint64_t *out, const struct tally_channel *channel)
{
	struct spool_message message = {channel->head, channel->communicator, channel->order, .tag = channel->tag};
	return mempcpy(out, &message, sizeof message);
}

uint64_t *message_tally_put(struct message_tally *tally, uint64_t *out)
{
	for (struct tally_channel *channel = tally->places; channel < tally->places + TALLY_PLACES; channel++) {
		if (channel->head && !tally->is_given_up)
			out = put_channel(out, channel);
		channel->head = 0;
	}
	tally->channels = 0;
	return out;
}

uint64_t *message_tally_count(struct message_tally *tally, const struct spool_message *message, uint64_t *out)
{
	if (tally->is_given_up)
		return out;
	const uint64_t count_bits = spool_word(0, SPOOL_MAX_ARGUMENT, 0), key = message->head & ~count_bits;
	uint32_t count = spool_argument(message->head) ? spool_argument(message->head) : 1;

	struct tally_channel *channel;
	for (uint64_t place = hash_word(key + message->communicator, (uint64_t)message->tag);; place++) {
		channel = &tally->places[place % TALLY_PLACES];
		if (!channel->head || ((channel->head & ~count_bits) == key &&
		                       channel->communicator == message->communicator && channel->tag == message->tag))
			break;
	}
	bool overflows = spool_argument(channel->head) + count > SPOOL_MAX_ARGUMENT;
	if (overflows)
		out = put_channel(out, channel);
	tally->channels += !channel->head;
	if (!channel->head || overflows)
		*channel = (struct tally_channel){key, message->communicator, message->order, message->tag};
	channel->head += spool_word(0, count, 0);

	if (tally->channels < TALLY_CHANNELS)
		return out;
	if (tally->is_needed)
		return message_tally_put(tally, out);
	tally->is_given_up = true;
	return put_channel(out, &(struct tally_channel){.head = spool_word(OP_SEND, 1, SPOOL_UNPAIRED)});
}
