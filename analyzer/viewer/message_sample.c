#include "analyzer/viewer/message_sample.h"

#include "analyzer/read/append.h"
#include "base/hash.h"

enum { HASH_BITS = 32 };

static bool belongs(const struct message_sample *sample, const struct sampled_message *message)
{
	uint64_t rest = ((uint64_t)message->sender << 32 | message->receiver) + (message->received << 16) +
	                (uint64_t)message->tag;
	return sample->halvings <= HASH_BITS &&
	       !((uint64_t)hash_pair(message->sent, rest) >> (HASH_BITS - sample->halvings));
}

void message_sample_thin(struct message_sample *sample, unsigned halvings)
{
	if (halvings <= sample->halvings)
		return;
	sample->halvings = halvings;
	size_t kept = 0;
	ARRAY_EACH (message, sample->messages)
		if (belongs(sample, message))
			sample->messages.items[kept++] = *message;
	sample->messages.count = kept;
}

void message_sample_add(struct message_sample *sample, const struct sampled_message *message)
{
	if (!belongs(sample, message))
		return;
	*ARRAY_APPEND(sample->messages) = *message;
	while (sample->messages.count > sample->most)
		message_sample_thin(sample, sample->halvings + 1);
}
