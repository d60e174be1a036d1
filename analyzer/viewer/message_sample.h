/* message_sample.h: an even sample of messages, of bounded size. It has each message whose hash is low enough, so samples of
 * parts of a trace add up to a sample of the whole. */
#ifndef ANALYZER_VIEWER_MESSAGE_SAMPLE_H
#define ANALYZER_VIEWER_MESSAGE_SAMPLE_H

#include "analyzer/read/trace.h"
#include "base/array.h"

struct sampled_message {
	uint64_t sent, received;
	int64_t size, tag;
	uint32_t sender, receiver; /* rows */
};

/* Starts with only `most`. */
struct message_sample {
	size_t most;
	unsigned halvings; /* it has one in 2 to the power of this */
	ARRAY(struct sampled_message) messages;
};

static inline struct sampled_message sampled_message_of(const struct trace_record *record)
{
	const struct trace_message *message = record->message;
	return (struct sampled_message){record->time,  MAX(message->physical_receive, record->time),
	                                message->size, message->tag,
	                                record->row,   message->receiver};
}

void message_sample_add(struct message_sample *sample, const struct sampled_message *message);

/* Call before adding the messages of a sample that was halved so often. */
void message_sample_thin(struct message_sample *sample, unsigned halvings);

#endif
