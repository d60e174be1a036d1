#include "analyzer/analyses/hang/diagnosis.h"

#include <inttypes.h>

#include "analyzer/analyses/hang/blocking.h"
#include "analyzer/analyses/view.h"
#include "analyzer/analyses/wording.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/labels.h"
#include "events/label.h"
#include "spool/format.h"

enum { MOST_SAID = 8 }; /* ranks in a cycle's sentence, and remarks of one kind in a summary */
enum { LEAST_HEAD_START_NS = 500000000 };

struct diagnosis {
	const struct trace *trace;
	const struct stops *stops;
	struct blocking blocking;
	GArray *remarks;
};

/* The threads that are at one place. The key is the address of the place's text. */
struct thread_group {
	struct map_key key;
	const char *place;
	GArray *ranks;
	uint32_t row, threads; /* the first, and how many */
	uint64_t shortest, longest;
};

static GArray *new_ranks(void)
{
	return g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

static GArray *pair_of(uint32_t one, uint32_t other)
{
	return g_array_append_vals(new_ranks(), (uint32_t[]){MIN(one, other), MAX(one, other)}, one == other ? 1 : 2);
}

/* Takes the ranks. */
static void remark(struct diagnosis *diagnosis, enum remark_kind kind, GArray *ranks, const char *location,
                   const char *text)
{
	g_array_append_vals(diagnosis->remarks, &(struct remark){kind, ranks, location, wording_capital(text)}, 1);
}

static const char *line_of(const struct trace *trace, const struct stop_frame *frame)
{
	uint32_t type = type_is_mpi_call(frame->type) ? TYPE_CALLER_LINE : type_row(frame->type)->line_type;
	return frame->type ? wording_line(trace, type, frame->line) : "";
}

static const char *describe_frame(const struct trace *trace, const struct stop_frame *frame)
{
	if (frame->type == TYPE_OMP_PARALLEL)
		return "the start or end of a parallel region";
	g_autofree char *name = view_name(trace, frame->type, frame->value);
	bool is_own = type_role(frame->type) == ROLE_FUNCTION || frame->type == TYPE_SAMPLE;
	const char *caller = frame->caller && !*line_of(trace, frame)
	                             ? labels_value(trace->labels, TYPE_CALLER, frame->caller)
	                             : NULL;
	if (caller && !g_str_has_prefix(caller, SYMBOL_UNRESOLVED))
		return intern_format("%s (in %s)", name, caller);
	return wording_place(is_own ? intern_format("'%s'", name) : name, line_of(trace, frame));
}

/* The innermost frame that tells where a row is. Its type is 0 if there is none. */
static const struct stop_frame *innermost(const struct row_stop *stop)
{
	if (blocking_in_mpi(stop) && !stops_in_poll(stop))
		return &stop->call;
	if (stop->state != STATE_RUNNING && stop->construct.type && !stops_in_poll(stop) && !stop->awaits_lock)
		return &stop->construct;
	return stop->region.type || stop->state != STATE_RUNNING || stops_in_poll(stop) ? &stop->region : &stop->sample;
}

static const char *describe_gap(const struct row_stop *stop)
{
	bool stands_out =
		stop->gap.entered > stop->burst_end && (uint64_t)stop->gap.value >= (stop->time - stop->burst_end) / 2;
	switch (stands_out ? stop->gap.type : 0) {
	case TYPE_GAP_P2P_TIME:
		return "mostly in point-to-point calls of MPI";
	case TYPE_GAP_COLLECTIVE_TIME:
		return "mostly in collective calls of MPI";
	case TYPE_GAP_OTHER_TIME:
		return "mostly polling, or in other calls of MPI than messages and collectives";
	case TYPE_GAP_SYNC_TIME:
		return "mostly waiting for other threads";
	default:
		return "in calls and short computations";
	}
}

static const char *describe_place(const struct trace *trace, const struct row_stop *stop)
{
	if (stops_in_gap(stop))
		return describe_gap(stop);
	if (!blocking_in_mpi(stop) && stop->why != CUT_KILLED && stop->why != CUT_EXITED)
		return stop->why ? "not recorded any more" : "finished, or not recorded";
	const struct stop_frame *frame = innermost(stop);
	const char *in = frame->type ? intern_format("in %s", describe_frame(trace, frame)) : "";
	if (frame != &stop->region && stop->region.type)
		in = intern_format("%s within %s", in, describe_frame(trace, &stop->region));
	if (blocking_in_mpi(stop) && !stops_in_poll(stop))
		return in;
	const char *doing = stop->why == CUT_EXITED ? "gone, by an exit without MPI_Finalize"
	                    : stops_in_poll(stop)   ? "polling"
	                    : stop->first_miss      ? "running, and testing for messages in vain"
	                    : stop->awaits_lock     ? wording_place("waiting for a lock", line_of(trace, &stop->lock))
	                    : frame == &stop->construct && frame->type ? ""
	                                                               : "running";
	return intern_format("%s%s%s%s", doing, *doing && *in ? " " : "", in,
	                     stop->call.type && !stop->in_bursts
	                             ? intern_format(", after %s", describe_frame(trace, &stop->call))
	                             : "");
}

static const char *locate(const struct trace *trace, const struct row_stop *stop)
{
	const char *line = line_of(trace, innermost(stop));
	if (stop->in_bursts && !stops_in_call(stop))
		return line;
	return *line ? line : line_of(trace, stop->region.type ? &stop->region : &stop->call);
}

static uint64_t time_at_place(const struct trace *trace, const struct row_stop *stop)
{
	if (blocking_in_mpi(stop) && !stops_in_poll(stop))
		return (stop->why ? stop->time : trace->duration) - stop->call.entered;
	if (stops_in_gap(stop))
		return stop->time - MAX(stop->burst_end, stop->call_left);
	if (stops_in_poll(stop))
		return stop->time - stop->first_miss;
	return stop->why == CUT_KILLED ? stop->time - MAX(stop->state_since,
	                                                  innermost(stop) == &stop->region ? stop->region.entered : 0)
	                               : 0;
}

/* "rank 0 waits in MPI_Recv (a.c:12) for a message from rank 1 with tag 7" */
static const char *describe_wait(const struct diagnosis *diagnosis, uint32_t row)
{
	const struct row_stop *stop = &diagnosis->stops->rows[row];
	return intern_format("rank %u %s %s", diagnosis->trace->rows[row].task,
	                     stops_in_poll(stop)
	                             ? "polls"
	                             : intern_format("waits in %s", describe_frame(diagnosis->trace, &stop->call)),
	                     diagnosis->blocking.rows[row].wants);
}

static void find_mismatches(struct diagnosis *diagnosis)
{
	MAP_EACH (const struct collective_mismatch, mismatch, &diagnosis->stops->mismatches) {
		const struct collective_entry *one = mismatch->entries, *other = one + 1;
		bool is_root = one->call.value == other->call.value;
		remark(diagnosis, REMARK_MISMATCH, pair_of(one->task, other->task),
		       line_of(diagnosis->trace, &other->call),
		       intern_format("mismatched collectives: rank %u called %s%s where rank %u called %s%s, on the "
		                     "communicator "
		                     "of %s. %s",
		                     one->task, describe_frame(diagnosis->trace, &one->call),
		                     is_root ? " as its root" : "", other->task,
		                     describe_frame(diagnosis->trace, &other->call), is_root ? " as its root" : "",
		                     wording_ranks(stops_members(diagnosis->stops, (int64_t)mismatch->group.major)),
		                     is_root ? "All members must name the same root."
		                             : "All members must call the same collectives in the same order."));
	}
}

static void find_near_miss(struct diagnosis *diagnosis, uint32_t row)
{
	const struct unfinished_operation *receive = diagnosis->blocking.rows[row].receive,
					  *send = receive ? blocking_near_miss(&diagnosis->blocking, receive) : NULL;
	if (!send)
		return;
	uint32_t receiver = diagnosis->trace->rows[row].task, sender = diagnosis->trace->rows[send->row].task;
	const char *field = send->peer != receiver + 1                     ? "destination"
	                    : send->group != receive->group                ? "communicator"
	                    : receive->peer && receive->peer != sender + 1 ? "source"
	                                                                   : "tag";
	remark(diagnosis, REMARK_NEAR_MISS, pair_of(receiver, sender),
	       locate(diagnosis->trace, &diagnosis->stops->rows[row]),
	       intern_format("%s. Rank %u has sent rank %" PRId64 " a message with tag %" PRId64
	                     " that no receive takes; only its %s differs.",
	                     describe_wait(diagnosis, row), sender, send->peer - 1, send->tag, field));
}

/* A deadlock, while its ranks are gathered. The key is the number of its cycle. */
struct deadlock {
	struct map_key key;
	GArray *ranks;
	const char *waits, *location;
	bool has_choice, has_other_than_sends;
	uint64_t from, to; /* when all its ranks are known to have waited */
};

static void add_to_deadlock(const struct diagnosis *diagnosis, struct deadlock *deadlock, uint32_t row)
{
	uint32_t task = diagnosis->trace->rows[row].task;
	const struct row_stop *stop = &diagnosis->stops->rows[row];
	if (!deadlock->ranks)
		*deadlock = (struct deadlock){deadlock->key, new_ranks(), .location = locate(diagnosis->trace, stop),
		                              .to = UINT64_MAX};
	deadlock->from = MAX(deadlock->from, stops_waits_since(stop));
	deadlock->to = stop->why ? MIN(deadlock->to, stop->time) : deadlock->to;
	if (!deadlock->waits || deadlock->ranks->len < MOST_SAID)
		deadlock->waits = intern_format("%s%s", deadlock->waits ? intern_format("%s; ", deadlock->waits) : "",
		                                describe_wait(diagnosis, row));
	if (!deadlock->ranks->len || g_array_index(deadlock->ranks, uint32_t, deadlock->ranks->len - 1) != task)
		g_array_append_val(deadlock->ranks, task);
	deadlock->has_choice |= diagnosis->blocking.rows[row].has_choice;
	deadlock->has_other_than_sends |= !diagnosis->blocking.rows[row].sends;
}

/* Ranks that would take a message from anyone also wait for each other. They are only held up by a deadlock outside.
 * Nor is it a deadlock if a rank's record ends before another began to wait. */
static void find_deadlocks(struct diagnosis *diagnosis)
{
	struct map deadlocks = MAP_WITH(&trace_allocator, struct deadlock, SIZE_MAX);
	for (uint32_t row = 0; row < diagnosis->trace->row_count; row++) {
		uint32_t cycle = diagnosis->blocking.graph.nodes.items[diagnosis->trace->rows[row].task].cycle;
		if (cycle && diagnosis->blocking.rows[row].wants)
			add_to_deadlock(diagnosis, map_get(&deadlocks, cycle, 0), row);
	}
	g_autofree bool *is_open = wait_for_open_cycles(&diagnosis->blocking.graph);
	MAP_EACH (struct deadlock, deadlock, &deadlocks) {
		if ((deadlock->has_choice && is_open[deadlock->key.major]) || deadlock->from > deadlock->to) {
			g_array_unref(deadlock->ranks);
			continue;
		}
		remark(diagnosis, REMARK_DEADLOCK, deadlock->ranks, deadlock->location,
		       intern_format(
			       "deadlock of %s: %s%s.%s", wording_ranks(deadlock->ranks), deadlock->waits,
			       deadlock->ranks->len > MOST_SAID ? "; and so on" : "",
			       deadlock->has_other_than_sends
				       ? ""
				       : " A send may not return until it is received: use MPI_Sendrecv, or post the "
					 "receives first with MPI_Irecv."));
	}
	map_clear(&deadlocks);
}

/* The ranks of the group that no wait of their own holds up, if others wait for them. */
static void find_awaited(struct diagnosis *diagnosis, const struct thread_group *group, const char *since)
{
	struct wait_for *graph = &diagnosis->blocking.graph;
	g_autoptr(GArray) awaited = new_ranks();
	for (guint i = 0; i < group->ranks->len; i++) {
		uint32_t task = g_array_index(group->ranks, uint32_t, i);
		if (graph->nodes.items[task].first_edge[TO_WAITER] && diagnosis->blocking.is_free[task])
			g_array_append_val(awaited, task);
	}
	if (!awaited->len)
		return;
	g_autoptr(GArray) waiters = new_ranks();
	wait_for_mark_waiters(graph, awaited);
	for (uint32_t task = 0; task < diagnosis->trace->task_count; task++)
		if (graph->nodes.items[task].mark == graph->marks && !diagnosis->blocking.is_free[task])
			g_array_append_val(waiters, task);
	if (waiters->len)
		remark(diagnosis, REMARK_AWAITED, g_array_ref(awaited),
		       locate(diagnosis->trace, &diagnosis->stops->rows[group->row]),
		       intern_format("%s %s for %s, which %s not waiting in MPI: %s%s.", wording_ranks(waiters),
		                     waiters->len > 1 ? "wait" : "waits", wording_ranks(awaited),
		                     awaited->len > 1 ? "are" : "is", group->place, since));
}

static void describe_group(struct diagnosis *diagnosis, const struct thread_group *group)
{
	const struct row_stop *stop = &diagnosis->stops->rows[group->row];
	const struct blocked_row *blocked = &diagnosis->blocking.rows[group->row];
	const char *shortest = wording_time(group->shortest), *longest = wording_time(group->longest);
	const char *since = !group->longest       ? ""
	                    : shortest == longest ? intern_format(", for %s", longest)
	                                          : intern_format(", for %s to %s", shortest, longest);
	const char *ranks = wording_ranks(group->ranks), *location = locate(diagnosis->trace, stop);
	const char *threads = group->threads > group->ranks->len ? intern_format(", %u threads", group->threads)
	                      : diagnosis->trace->rows[group->row].thread
	                              ? intern_format(", thread %u", diagnosis->trace->rows[group->row].thread)
	                              : "";
	const char *wants =
		!blocked->wants ? ""
		: group->threads == 1
			? intern_format("; it waits %s", blocked->wants)
			: intern_format("; rank %u waits %s", diagnosis->trace->rows[group->row].task, blocked->wants);
	remark(diagnosis, REMARK_PLACE, group->ranks, location,
	       intern_format("%s%s: %s%s%s.", ranks, threads, group->place, since, wants));
	if (blocked->is_stalled)
		remark(diagnosis, REMARK_STALLED, g_array_ref(group->ranks), location,
		       intern_format(
			       "every member has entered %s, yet %s had not left it after %s. If that is too long, "
			       "check "
			       "that all agree on its root and its amounts.",
			       describe_frame(diagnosis->trace, &stop->call), ranks, shortest));
	if (!blocking_in_mpi(stop) && (stop->call.type || !diagnosis->trace->rows[group->row].thread))
		find_awaited(diagnosis, group, since);
}

/* A rank's further threads count unless they are idle. */
static void find_places(struct diagnosis *diagnosis)
{
	const struct trace *trace = diagnosis->trace;
	struct map groups = MAP_WITH(&trace_allocator, struct thread_group, SIZE_MAX);
	for (uint32_t row = 0; row < trace->row_count; row++) {
		const struct row_stop *stop = &diagnosis->stops->rows[row];
		if (trace->rows[row].thread && !blocking_in_mpi(stop) && (stop->why != CUT_KILLED || !stop->state))
			continue;
		const char *place = describe_place(trace, stop);
		uint64_t time = time_at_place(trace, stop);
		struct thread_group *group = map_get(&groups, (uintptr_t)place, 0);
		if (!group->ranks)
			*group = (struct thread_group){group->key, place, new_ranks(), row, .shortest = time};
		if (!group->threads++ ||
		    g_array_index(group->ranks, uint32_t, group->ranks->len - 1) != trace->rows[row].task)
			g_array_append_val(group->ranks, trace->rows[row].task);
		group->shortest = MIN(group->shortest, time);
		group->longest = MAX(group->longest, time);
	}
	MAP_EACH (const struct thread_group, group, &groups)
		describe_group(diagnosis, group);
	map_clear(&groups);
}

/* A process's end is known to a heartbeat. */
static void find_first_to_die(struct diagnosis *diagnosis)
{
	const struct trace *trace = diagnosis->trace;
	const struct row_stop *first = NULL;
	uint64_t second = trace->duration;
	for (uint32_t task = 0; task < trace->task_count; task++) {
		const struct row_stop *stop = &diagnosis->stops->rows[trace->tasks[task].first_row];
		if (stop->why != CUT_KILLED)
			continue;
		second = first ? MIN(second, MAX(first->time, stop->time)) : second;
		first = !first || stop->time < first->time ? stop : first;
	}
	if (!first || second < first->time + 2 * spool_heartbeat_ns(second) + LEAST_HEAD_START_NS)
		return;
	uint32_t task = trace->rows[first - diagnosis->stops->rows].task;
	remark(diagnosis, REMARK_DIED, pair_of(task, task), locate(trace, first),
	       intern_format("rank %u died or was stopped %s before any other. It was %s.", task,
	                     wording_time(second - first->time), describe_place(trace, first)));
}

/* Within a kind, the fewest ranks come first: a small group is the likeliest cause. */
static int compare_remarks(const void *first, const void *second)
{
	const struct remark *a = first, *b = second;
	return a->kind != b->kind ? (int)a->kind - (int)b->kind : (int)a->ranks->len - (int)b->ranks->len;
}

static void clear_remark(void *remark)
{
	g_array_unref(((struct remark *)remark)->ranks);
}

GArray *diagnosis_find(struct trace *trace)
{
	struct diagnosis diagnosis = {trace, .remarks = g_array_new(FALSE, FALSE, sizeof(struct remark))};
	g_array_set_clear_func(diagnosis.remarks, clear_remark);
	if (!trace_has_note(trace, PARAVER_CUT_NOTE) || trace->excerpt)
		return diagnosis.remarks;
	struct time_window window = trace->window;
	trace->window = WHOLE_TRACE;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model))
		diagnosis.stops = stops_attach(model);
	trace->window = window;

	diagnosis.blocking = blocking_find(diagnosis.stops);
	if (trace_has_note(trace, PARAVER_LIVE_GONE_NOTE))
		remark(&diagnosis, REMARK_WARNING, new_ranks(), "",
		       "some ranks' latest events are in the memory of their nodes, so this is the job as it was a few "
		       "seconds earlier.");
	else
		find_first_to_die(&diagnosis);
	if (diagnosis.stops->has_bursts)
		remark(&diagnosis, REMARK_WARNING, new_ranks(), "",
		       "burst mode does not record who waits for whom; to find a deadlock, run with "
		       "TRACECC_MODE=trace.");
	find_mismatches(&diagnosis);
	for (uint32_t row = 0; row < trace->row_count; row++)
		find_near_miss(&diagnosis, row);
	find_deadlocks(&diagnosis);
	find_places(&diagnosis);
	blocking_clear(&diagnosis.blocking);
	g_array_sort(diagnosis.remarks, compare_remarks);
	return diagnosis.remarks;
}

GPtrArray *diagnosis_summarize(struct trace *trace)
{
	g_autoptr(GArray) remarks = diagnosis_find(trace);
	GPtrArray *sentences = g_ptr_array_new();
	unsigned said[REMARK_KINDS] = {0};
	for (guint i = 0; i < remarks->len; i++) {
		const struct remark *item = &g_array_index(remarks, struct remark, i);
		if (said[item->kind]++ < MOST_SAID)
			g_ptr_array_add(sentences, (char *)item->text);
	}
	return sentences;
}
