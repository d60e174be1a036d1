#include "paraver-writer/messages/end_reader.h"

void end_reader_open(struct end_reader *reader, struct run *run, struct spooled_process *process,
                     const struct spooled_row *row)
{
	*reader = (struct end_reader){link_reader_on(run, process, row), .worker = &run->worker};
}

static void post(struct end_reader *reader, const struct spool_posting *posting)
{
	const struct link_reader *links = &reader->links;
	uint32_t flags = spool_argument(posting->head), number = spool_high(posting->head);
	uint64_t logical = flags & POST_AT_ENTRY ? links->entry : links->clock.ticks;
	reader->order = link_order_after(reader->order, posting->head);
	if ((flags & POST_KIND) == UNFINISHED_SEND) {
		reader->send = (struct spool_message){spool_word(OP_SEND, 0, posting->envelope >> 32),
		                                      link_channel(posting),
		                                      reader->order,
		                                      logical,
		                                      .bytes = posting->bytes,
		                                      .tag = (uint32_t)posting->envelope};
	} else if ((flags & POST_KIND) == UNFINISHED_RECEIVE &&
	           link_number_is_possible(links->cursor.process, number)) {
		while (reader->posted.count <= number)
			*WORKER_ADD(reader->worker, reader->posted) = (struct posted_receive){0};
		reader->posted.items[number] = (struct posted_receive){link_channel(posting), reader->order, logical};
	}
}

/* NULL if the posting was lost, with the words around it. */
static const uint64_t *receive(struct end_reader *reader, const struct spool_posting *outcome)
{
	uint32_t number = spool_high(outcome->head);
	if (number >= reader->posted.count)
		return NULL;
	const struct posted_receive *posted = &reader->posted.items[number];
	reader->receive = (struct spool_message){spool_word(OP_RECEIVE, 0, outcome->envelope >> 32),
	                                         posted->communicator,
	                                         posted->order,
	                                         posted->logical,
	                                         reader->links.clock.ticks,
	                                         outcome->bytes,
	                                         (uint32_t)outcome->envelope |
	                                                 (spool_argument(outcome->head) ? SPOOL_EXACT_SIZE : 0)};
	return &reader->receive.head;
}

const uint64_t *end_reader_next(struct end_reader *reader)
{
	for (const uint64_t *words; (words = link_reader_next(&reader->links, false));) {
		switch (spool_operation(*words)) {
		case OP_SEND:
		case OP_RECEIVE:
		case OP_LAUNCH:
		case OP_UNCERTAIN:
			return words;
		case OP_ORDER:
			reader->order = link_order_after(reader->order, *words);
			break;
		case OP_POST:
		case OP_POST_ON:
			post(reader, (const struct spool_posting *)words);
			break;
		case OP_SENT:
			reader->send.physical =
				spool_argument(*words) ? reader->links.entry : reader->links.clock.ticks;
			if (reader->send.head)
				return &reader->send.head;
			break;
		case OP_RECEIVED:
			if ((words = receive(reader, (const struct spool_posting *)words)))
				return words;
			break;
		default:
			break;
		}
	}
	return NULL;
}

void end_reader_close(struct end_reader *reader)
{
	worker_free(reader->posted.items);
}
