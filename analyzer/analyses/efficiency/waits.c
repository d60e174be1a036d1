#include "analyzer/analyses/efficiency/waits.h"

enum { MAX_SITES = 1 << 16, MAX_BLAMES = 1 << 19 };

/* A member of a collective has had nothing to do if another has worked this many times as long. */
enum { IDLE_DIVISOR = 20 };

/* Of the partners that entered their calls after ours began, the last. */
struct late_partner {
	uint64_t entered; /* 0 if there is none */
	uint32_t row;
};

struct waiting_call {
	uint64_t useful, useful_at_collective; /* the row's useful time at this call, and at its last collective */
	uint32_t code;
	struct late_partner sender, receiver;
};

/* The two longest useful times that members of a collective had since their previous one. */
struct collective_work {
	struct map_key key; /* the instance's slot */
	uint64_t most, second;
};

void waits_enter(struct waits *waits, const struct model_row *row, uint32_t code, uint64_t useful)
{
	struct waiting_call *call = &waits->calls[row->index];
	call->useful = useful;
	call->code = code;
	call->sender.entered = call->receiver.entered = 0;
}

static void join(void *context, const struct model_row *row, const struct collective *collective)
{
	struct waits *waits = context;
	struct waiting_call *call = &waits->calls[row->index];
	struct collective_work *longest = map_get(&waits->collectives, collective->slot, 0);
	if (collective->members == 1)
		longest->most = longest->second = 0;

	uint64_t work = call->useful - call->useful_at_collective;
	call->useful_at_collective = call->useful;
	longest->second = MAX(longest->second, MIN(work, longest->most));
	longest->most = MAX(longest->most, work);
}

static void take_message(void *waits, const struct model_row *row, const struct call_message *end, uint64_t time)
{
	/* A send that is complete when its receive is posted has not waited for that receive. */
	if (end->partner_entered <= row->call.entered || end->partner_entered > time || end->completion > time ||
	    (end->is_send && (end->partner_entered < end->time || end->partner_entered >= end->completion)))
		return;
	struct waiting_call *call = &((struct waits *)waits)->calls[row->index];
	struct late_partner *latest = end->is_send ? &call->receiver : &call->sender;
	if (end->partner_entered > latest->entered ||
	    (end->partner_entered == latest->entered && end->partner > latest->row))
		*latest = (struct late_partner){end->partner_entered, end->partner};
}

/* The row's call waited until the task `culprit` entered its own. */
static void add_wait(struct waits *waits, struct mpi_site *site, const struct model_row *row, enum site_kind kind,
                     uint32_t culprit, uint64_t until)
{
	uint64_t key = waits_blame_key(waits, site, kind), time = until - row->call.entered;
	site->waits[kind] += time;
	struct wait_blame *blame = map_get(&waits->blames, key, culprit);
	if (blame)
		blame->caused += time;
	if ((blame = map_get(&waits->blames, key, waits->model->trace->rows[row->index].task)))
		blame->suffered += time;
}

static void add_collective_wait(struct waits *waits, struct mpi_site *site, const struct model_row *row)
{
	struct collective *collective = collectives_find(&waits->model->collectives, row->call.collective);
	if (collective)
		collective->was_left = true;
	if (!collective || collective->last_arrival <= row->call.entered)
		return;
	const struct collective_work *work = map_get(&waits->collectives, collective->slot, 0);
	add_wait(waits, site, row, work->second < work->most / IDLE_DIVISOR ? WAIT_SERIAL : WAIT_COLLECTIVE,
	         collective->last_task, collective->last_arrival);
}

void waits_leave(struct waits *waits, const struct model_row *row, uint64_t time)
{
	const struct waiting_call *call = &waits->calls[row->index];
	struct mpi_site *site = map_get(&waits->sites, (uint64_t)row->call.value << 32 | row->call.type,
	                                (uint64_t)row->call.caller_line << 32 | call->code);
	if (!site)
		return;
	if (!site->calls++)
		*site = (struct mpi_site){site->key,       row->call.type,        call->code,
		                          row->call.value, row->call.caller_line, .calls = 1};
	site->time += time - row->call.entered;

	const struct trace_row *rows = waits->model->trace->rows;
	if (row->call.collective.number)
		add_collective_wait(waits, site, row);
	else if (call->sender.entered)
		add_wait(waits, site, row, WAIT_LATE_SENDER, rows[call->sender.row].task, call->sender.entered);
	else if (call->receiver.entered)
		add_wait(waits, site, row, WAIT_LATE_RECEIVER, rows[call->receiver.row].task, call->receiver.entered);
}

struct waits *waits_attach(struct model *model)
{
	struct waits *waits = model_alloc(model, sizeof *waits);
	*waits = (struct waits){model, MAP_WITH(&model->pool, struct mpi_site, MAX_SITES),
	                        MAP_WITH(&model->pool, struct wait_blame, MAX_BLAMES),
	                        model_alloc(model, model->trace->row_count * sizeof *waits->calls),
	                        MAP_WITH(&model->pool, struct collective_work, SIZE_MAX)};
	model_add_visitor(model, (struct model_visitor){waits, .call_message = take_message, .join = join});
	return waits;
}
