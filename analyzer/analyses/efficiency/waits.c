/* Records come in time order, so when a message is sent, or a task enters a collective, those who already wait for it are
 * in their calls. A wait is settled when the call is left. */
#include "analyzer/analyses/efficiency/waits.h"

#include "events/types.h"

enum { MAX_SITES = 1 << 16, MAX_PAIRS = 1 << 19 };

/* A member that works less than this fraction of another has had nothing to do. */
enum { IDLE_DIVISOR = 20 };

struct partner {
	uint64_t ready;      /* when it entered its call; 0 if there is none */
	uint64_t completion; /* when ours must end, if this is its message */
	uint32_t task;
};

struct open_call {
	uint64_t entered, useful, useful_at_collective;
	int64_t value, caller_line;
	uint32_t type, code;
	struct partner sender, receiver;
	bool awaits_communicator, in_round;
	uint32_t communicator; /* an index */
	uint64_t round;
};

/* One collective operation. */
struct round {
	uint64_t number, last_arrival, most_work, second_work;
	uint32_t last_task;
	bool left; /* by any member */
};

struct communicator {
	struct map_key key;
	struct round rounds[4]; /* a member that does not have to wait may be a few ahead */
};

/* The key is the communicator's index and the task. */
struct member {
	struct map_key key;
	uint64_t round;
};

struct waits *waits_new(const struct trace *trace)
{
	struct waits *waits = g_new(struct waits, 1);
	*waits = (struct waits){trace,
	                        MAP_OF(struct mpi_site, MAX_SITES),
	                        MAP_OF(struct wait_blame, MAX_PAIRS),
	                        MAP_OF(struct communicator, MAX_SITES),
	                        MAP_OF(struct member, MAX_PAIRS),
	                        g_new0(struct open_call, trace->row_count),
	                        !trace->has_pcf || labels_type(trace->labels, TYPE_MPI_COMMUNICATOR)};
	return waits;
}

void waits_free(struct waits *waits)
{
	map_clear(&waits->sites);
	map_clear(&waits->blames);
	map_clear(&waits->communicators);
	map_clear(&waits->members);
	g_free(waits->calls);
	g_free(waits);
}

static struct round *find_round(struct communicator *communicator, uint64_t number)
{
	return &communicator->rounds[number % G_N_ELEMENTS(communicator->rounds)];
}

static bool needs_all_members(int64_t call)
{
	enum { BARRIER = 8, ALLREDUCE = 10, ALLTOALL = 11, ALLGATHER = 17 };
	return call == BARRIER || call == ALLREDUCE || call == ALLTOALL || call == ALLGATHER;
}

/* A member's nth collective belongs to the nth round. */
static void arrive(struct waits *waits, uint32_t row, int64_t identifier)
{
	struct open_call *call = &waits->calls[row];
	uint32_t task = waits->trace->rows[row].task;
	struct communicator *communicator =
		map_get(&waits->communicators, waits->trace->tasks[task].application, (uint64_t)identifier);
	call->communicator =
		communicator ? (uint32_t)(communicator - (struct communicator *)waits->communicators.items) : 0;
	struct member *member = communicator ? map_get(&waits->members, call->communicator, task) : NULL;
	call->awaits_communicator = false;
	if (!member)
		return;

	/* A trace that starts within a round has members one behind: nobody can have left a barrier before they arrive. */
	struct round *round = find_round(communicator, ++member->round);
	if (round->number == member->round && round->left && needs_all_members(call->value))
		round = find_round(communicator, ++member->round);
	call->round = member->round;
	if (round->number < call->round)
		*round = (struct round){.number = call->round};
	if (round->number > call->round)
		return;
	uint64_t work = call->useful - call->useful_at_collective;
	call->useful_at_collective = call->useful;
	call->in_round = true;

	if (call->entered >= round->last_arrival) {
		round->last_arrival = call->entered;
		round->last_task = task;
	}
	round->second_work = MAX(round->second_work, MIN(work, round->most_work));
	round->most_work = MAX(round->most_work, work);
}

void waits_enter(struct waits *waits, const struct trace_record *entry, uint32_t code, uint64_t useful)
{
	struct open_call *call = &waits->calls[entry->row];
	call->entered = entry->time;
	call->useful = useful;
	call->type = entry->type;
	call->value = entry->value;
	call->code = code;
	call->caller_line = 0;
	call->in_round = false;
	call->awaits_communicator = entry->type == TYPE_MPI_COLLECTIVE;
	if (call->awaits_communicator && !waits->names_communicators)
		arrive(waits, entry->row, 0);
}

void waits_describe(struct waits *waits, const struct trace_record *event)
{
	struct open_call *call = &waits->calls[event->row];
	if (event->type == TYPE_CALLER_LINE)
		call->caller_line = event->value;
	else if (call->awaits_communicator)
		arrive(waits, event->row, event->value);
}

/* Of the messages that a call completes, the last one sent is the one that it waited for. */
static void expect(struct partner *partner, uint64_t now, struct partner candidate)
{
	if (partner->completion < now || candidate.completion < partner->completion ||
	    (candidate.completion == partner->completion && candidate.ready >= partner->ready))
		*partner = candidate;
}

void waits_add_message(struct waits *waits, const struct trace_record *record)
{
	const struct trace_message *message = record->message;
	const struct trace_row *sender = &waits->trace->rows[record->row],
			       *receiver = &waits->trace->rows[message->receiver];
	if (sender->device || receiver->device)
		return;
	expect(&waits->calls[message->receiver].sender, record->time,
	       (struct partner){record->time, message->physical_receive, sender->task});
	if (message->logical_receive > record->time && message->logical_receive < message->physical_send)
		waits->calls[record->row].receiver =
			(struct partner){message->logical_receive, message->physical_send, receiver->task};
}

static void add_wait(struct waits *waits, struct mpi_site *site, enum wait_kind kind, uint32_t waiter, uint32_t culprit,
                     uint64_t time)
{
	uint64_t key = (uint64_t)(site - (struct mpi_site *)waits->sites.items) * WAIT_COUNT + kind;
	site->waits[kind] += time;
	struct wait_blame *blame = map_get(&waits->blames, key, culprit);
	if (blame)
		blame->caused += time;
	if ((blame = map_get(&waits->blames, key, waiter)))
		blame->suffered += time;
}

static bool was_awaited(const struct open_call *call, const struct partner *partner, uint64_t time)
{
	return partner->ready > call->entered && partner->ready <= time && partner->completion <= time;
}

static void settle(struct waits *waits, struct mpi_site *site, uint32_t row, uint64_t time)
{
	const struct open_call *call = &waits->calls[row];
	uint32_t task = waits->trace->rows[row].task;
	if (call->in_round) {
		struct round *round = find_round(map_at(&waits->communicators, call->communicator), call->round);
		round->left |= round->number == call->round;
		if (round->number == call->round && round->last_arrival > call->entered)
			add_wait(waits, site,
			         round->second_work < round->most_work / IDLE_DIVISOR ? WAIT_SERIAL : WAIT_COLLECTIVE,
			         task, round->last_task, round->last_arrival - call->entered);
	} else if (was_awaited(call, &call->sender, time)) {
		add_wait(waits, site, WAIT_LATE_SENDER, task, call->sender.task, call->sender.ready - call->entered);
	} else if (was_awaited(call, &call->receiver, time)) {
		add_wait(waits, site, WAIT_LATE_RECEIVER, task, call->receiver.task,
		         call->receiver.ready - call->entered);
	}
}

int64_t waits_leave(struct waits *waits, uint32_t row, uint64_t time, bool counted)
{
	struct open_call *call = &waits->calls[row];
	struct mpi_site *site = counted ? map_get(&waits->sites, (uint64_t)call->value << 32 | call->type,
	                                          (uint64_t)call->caller_line << 32 | call->code)
	                                : NULL;
	if (site) {
		if (!site->calls++)
			*site = (struct mpi_site){site->key,   call->type,        call->code,
			                          call->value, call->caller_line, .calls = 1};
		site->time += time - call->entered;
		settle(waits, site, row, time);
	}
	if (call->sender.completion <= time)
		call->sender = (struct partner){0};
	call->awaits_communicator = false;
	return call->value;
}
