#include "runtime/mpi/messages/message.h"

#include "base/hash.h"

enum { TALLY_SLOTS = 512, TALLY_MESSAGES = 8192 };

_Atomic bool message_tally_is_due;

/* The counts that are not in the spool yet. They have their own lock, because any thread may end the recording. */
static struct {
	pthread_mutex_t lock;
	unsigned lines, messages;
	uint16_t line_of_slot[TALLY_SLOTS]; /* from 1 */
	struct tally_line {
		enum spool_operation direction;
		struct message_end end;
	} line[TALLY_SLOTS / 2];
} tally = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void write_lines(struct thread *thread)
{
	for (unsigned i = 0; i < tally.lines; i++)
		thread_message(thread, tally.line[i].direction, &tally.line[i].end);
	memset(tally.line_of_slot, 0, sizeof tally.line_of_slot);
	tally.lines = tally.messages = 0;
}

static bool stands_for(const struct tally_line *line, enum spool_operation direction, const struct message_end *end)
{
	return line->direction == direction && line->end.communicator == end->communicator &&
	       line->end.order == end->order && line->end.peer == end->peer && line->end.tag == end->tag &&
	       line->end.bytes == end->bytes;
}

static struct tally_line *line_for(enum spool_operation direction, const struct message_end *end)
{
	uint64_t slot = hash_pair(end->communicator + end->order + direction, (uint64_t)end->tag << 32 | end->peer);
	for (;; slot++) {
		uint16_t *number = &tally.line_of_slot[slot % TALLY_SLOTS];
		if (!*number) {
			struct tally_line *line = &tally.line[tally.lines++];
			*number = (uint16_t)tally.lines;
			*line = (struct tally_line){direction, *end};
			line->end.hidden = 0;
			return line;
		}
		if (stands_for(&tally.line[*number - 1], direction, end))
			return &tally.line[*number - 1];
	}
}

static void add_to_tally(struct thread *thread, enum spool_operation direction, struct message_end *end)
{
	end->bytes = thread->inside > 1 && !thread->paused && !recording_mutes(MUTED_MPI) ? SPOOL_WITHIN_CALL : 0;
	pthread_mutex_lock(&tally.lock);
	line_for(direction, end)->end.hidden++;
	if (++tally.messages == TALLY_MESSAGES || tally.lines == TALLY_SLOTS / 2)
		write_lines(thread);
	atomic_store_explicit(&message_tally_is_due, tally.lines > 0, memory_order_relaxed);
	pthread_mutex_unlock(&tally.lock);
}

void message_tally_write(void)
{
	struct thread *thread = message_tally_is_due ? thread_acquire() : NULL;
	if (!thread)
		return;
	pthread_mutex_lock(&tally.lock);
	write_lines(thread);
	atomic_store_explicit(&message_tally_is_due, false, memory_order_relaxed);
	pthread_mutex_unlock(&tally.lock);
	thread_release(thread);
}

void message_record(struct mpi_call *call, enum spool_operation direction, struct message_end *end)
{
	if (!(end->order & 1))
		message_write_counts();
	if (call && call->details.count)
		details_spill(call);
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	if (end->order & 1)
		add_to_tally(thread, direction, end);
	else
		thread_message(thread, direction, end);
	thread_release(thread);
}

OBSERVER(.finish = message_tally_write)
