/* end_reader.h: gives a row's sends and receives in their full form, however the spool has shortened them. */
#ifndef PARAVER_WRITER_MESSAGES_END_READER_H
#define PARAVER_WRITER_MESSAGES_END_READER_H

#include "paraver-writer/messages/link_reader.h"

struct posted_receive {
	uint64_t communicator, order, logical;
};

struct end_reader {
	struct link_reader links;
	struct worker *worker;
	uint64_t order;
	struct spool_message send, receive;  /* the send that was posted last; the receive that was given last */
	ARRAY(struct posted_receive) posted; /* by the number of the request */
};

void end_reader_open(struct end_reader *reader, struct run *run, struct spooled_process *process,
                     const struct spooled_row *row);

/* The words of the next OP_SEND, OP_RECEIVE, OP_LAUNCH or OP_UNCERTAIN, which last until the next call; or NULL. */
const uint64_t *end_reader_next(struct end_reader *reader);

void end_reader_close(struct end_reader *reader);

#endif
