#include "analyzer/analyses/graph/replay.h"

#include <math.h>

#include "analyzer/analyses/graph/balance.h"
#include "tools-common/both.h"

/* Lane 0 is the measured run. */
enum { LANES = 1 + REPLAY_SCENARIOS_AT_ONCE };

/* With more rows, two walks at once would take too much memory. */
enum { MOST_ROWS_TWICE = 1 << 14 };

#define EACH_LANE(lane) _Pragma("GCC unroll 8") for (int lane = 0; lane < LANES; lane++)
#define EACH_BIT(index, bits)                                                                         \
	for (uint32_t rest_ = (bits), index; rest_ && (index = (uint32_t)__builtin_ctz(rest_), true); \
	     rest_ &= rest_ - 1)

#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif
#define HOT static inline __attribute__((always_inline))

/* Times count from the start of the window. A double holds every nanosecond up to TRACE_MAX_TIME. */
struct lanes {
	double of[LANES];
};

struct replayed_row {
	struct lanes clock;
	struct lanes in_mpi;
	struct lanes early; /* how much of the work since the last wait its messages no longer wait for */
	struct lanes idle;  /* the waits since the last collective or barrier, which extra work would fill */
};

struct replayed_place {
	struct lanes factor;
	uint32_t changes; /* one bit for each that needs more than a factor */
	bool is_mpi;
};

struct replayed_change {
	struct change *change;
	int lane;
	struct balance *balance;
};

struct replay_walk {
	const struct graph *graph;
	struct replayed_row *rows;
	struct replayed_place *places;
	struct lanes *points;
	struct op_page page;

	struct replayed_change changes[REPLAY_MAX_CHANGES];
	uint32_t change_count, balances, dropped_kinds;
	struct ideal *ideals[LANES];
	uint32_t ideal_lanes, network_lanes;
	struct lanes latency, ns_per_byte;
	struct lanes loosens; /* 1 in a lane in which a row's `early` outlasts its waits for tasks */

	/* The wait that is being read: when its edges allow it to end, with those that some lane drops kept apart. */
	struct lanes ready, droppable[WAIT_KINDS];
	double ready_with_transit; /* of the measured run, for the lanes that change the network */
	uint32_t kinds;
};

HOT void raise_to(struct lanes *restrict times, const struct lanes *restrict others)
{
	EACH_LANE (i)
		times->of[i] = times->of[i] > others->of[i] ? times->of[i] : others->of[i];
}

static bool *select_codes(const struct graph *graph, const struct change *change)
{
	bool *codes = g_new(bool, graph->codes.count);
	for (uint32_t i = 0; i < graph->codes.count; i++)
		codes[i] = change->name ? graph_code_is_called(graph, i, change->name)
		           : change->code == EVERY_CODE
		                   ? change->kind == CHANGE_NO_WAIT || code_is_own_work(graph_code(graph, i)->kind)
		                   : i == change->code;
	return codes;
}

static void add_change(struct replay_walk *replay, struct change *change, int lane)
{
	const struct graph *graph = replay->graph;
	uint32_t bit = 1U << replay->change_count;
	struct replayed_change *added = &replay->changes[replay->change_count++];
	*added = (struct replayed_change){change, lane, NULL};
	if (change->kind == CHANGE_BALANCE_RANKS || change->kind == CHANGE_BALANCE_THREADS ||
	    change->kind == CHANGE_LOOSEN) {
		added->balance = balance_new(graph, change->kind != CHANGE_BALANCE_RANKS);
		replay->balances |= bit;
		replay->loosens.of[lane] = MAX(replay->loosens.of[lane], change->kind == CHANGE_LOOSEN);
	} else if (change->kind == CHANGE_NO_WAIT) {
		replay->dropped_kinds |= 1U << change->wait;
	}

	bool *codes = select_codes(graph, change), *is_inside = g_new0(bool, graph->places.count);
	for (uint32_t i = 0; i < graph->places.count; i++) {
		const struct graph_place *place = &graph->places.items[i];
		/* Code 0 is what lies outside all others, and so has nothing inside it. */
		bool inherits = !change->self && is_inside[place->parent];
		is_inside[i] = i && (codes[place->code] || inherits);
		inherits &= code_is_own_work(place->kind) || change->kind == CHANGE_NO_WAIT;
		if (change->places ? !change->places[i] : !codes[place->code] && !inherits)
			continue;
		if (change->kind == CHANGE_SCALE)
			replay->places[i].factor.of[lane] *= change->factor;
		if (change->kind != CHANGE_SCALE || change->times)
			replay->places[i].changes |= bit;
	}
	g_free(codes);
	g_free(is_inside);
}

static void add_scenario(struct replay_walk *replay, const struct scenario *scenario, int lane, double eager_limit)
{
	const struct network *network = &scenario->network;
	for (size_t i = 0; i < scenario->count; i++)
		add_change(replay, &scenario->changes[i], lane);
	if (network->is_ideal) {
		replay->ideal_lanes |= 1U << lane;
		replay->ideals[lane] = ideal_new(replay->graph, eager_limit, network->latency, network->ns_per_byte);
	} else if (network->sets_latency || network->sets_bandwidth) {
		replay->network_lanes |= 1U << lane;
		replay->latency.of[lane] = network->sets_latency ? network->latency : replay->graph->latency;
		replay->ns_per_byte.of[lane] =
			network->sets_bandwidth ? network->ns_per_byte : replay->graph->ns_per_byte;
	}
}

static inline void tell_of_wait(struct replay_walk *replay, uint32_t row, const struct replayed_place *place)
{
	EACH_BIT (i, replay->balances)
		balance_wait(replay->changes[i].balance, row, place->is_mpi);
}

static void measure_steps(struct replay_walk *replay)
{
	uint32_t row = 0;
	for (uint64_t number = 0; ops_read(&replay->graph->ops, number, &replay->page); number++) {
		for (const uint64_t *op = replay->page.begin, *end = replay->page.end; op < end; op++) {
			uint32_t subject = op_subject(*op);
			if (op_kind(*op) == OP_ROW)
				row ^= subject;
			else if (op_kind(*op) == OP_WORK)
				EACH_BIT (i, replay->places[subject].changes & replay->balances)
					balance_measure(replay->changes[i].balance, row,
					                (double)(int64_t)op_amount(*op));
			else if (op_kind(*op) == OP_WAIT)
				tell_of_wait(replay, row, &replay->places[subject]);
			else if (op_kind(*op) == OP_PHASE)
				EACH_BIT (i, replay->balances)
					balance_phase(replay->changes[i].balance, row, subject);
		}
	}
	EACH_BIT (i, replay->balances)
		balance_end_measuring(replay->changes[i].balance);
}

HOT void change_work(struct replay_walk *replay, uint32_t row, uint32_t changes, uint64_t time, struct lanes *times)
{
	EACH_BIT (i, changes & replay->balances)
		times->of[replay->changes[i].lane] *= balance_factor(replay->changes[i].balance, row);
	EACH_BIT (i, changes) {
		const struct replayed_change *changed = &replay->changes[i];
		if (changed->change->times)
			changed->change->times[row] += time;
		if (changed->change->kind == CHANGE_OVERLAP || changed->change->kind == CHANGE_LOOSEN)
			replay->rows[row].early.of[changed->lane] += times->of[changed->lane];
	}
}

HOT void take_work(struct replay_walk *replay, uint32_t index, uint64_t op)
{
	struct replayed_row *restrict row = &replay->rows[index];
	const struct replayed_place *restrict place = &replay->places[op_subject(op)];
	double time = (double)(int64_t)op_amount(op);
	struct lanes times;
	EACH_LANE (i)
		times.of[i] = place->factor.of[i] * time;
	if (place->changes)
		change_work(replay, index, place->changes, op_amount(op), &times);
	EACH_LANE (i)
		row->clock.of[i] += times.of[i];
	if (replay->ideal_lanes && place->is_mpi)
		EACH_LANE (i)
			row->in_mpi.of[i] += times.of[i];
}

HOT void take_arrival(const struct replayed_row *row, struct lanes *point, uint64_t flags)
{
	struct lanes times = row->clock;
	if (G_UNLIKELY(flags & OP_DEPEND))
		EACH_LANE (i)
			times.of[i] = row->early.of[i] > 0 ? 0 : times.of[i];
	raise_to(point, &times);
}

HOT void take_edge(struct replay_walk *replay, uint64_t op)
{
	enum wait_kind kind = op_wait_kind(op);
	struct lanes times = replay->points[op_subject(op)];
	if (G_UNLIKELY(replay->network_lanes)) {
		double hops = op_edge_flags(op) & OP_REMOTE ? op_edge_hops(op) : 0,
		       bytes = hops > 0 ? op_edge_bytes(op) : 0;
		double arrival = times.of[0] + hops * replay->graph->latency + bytes * replay->graph->ns_per_byte;
		replay->ready_with_transit = MAX(replay->ready_with_transit, arrival);
		EACH_LANE (i)
			times.of[i] += hops * replay->latency.of[i] + bytes * replay->ns_per_byte.of[i];
	}
	raise_to(replay->dropped_kinds >> kind & 1 ? &replay->droppable[kind] : &replay->ready, &times);
	replay->kinds |= 1U << kind;
}

HOT void drop_edges(struct replay_walk *replay, const struct replayed_place *place)
{
	EACH_BIT (i, place->changes)
		if (replay->changes[i].change->kind == CHANGE_NO_WAIT)
			replay->droppable[replay->changes[i].change->wait].of[replay->changes[i].lane] = 0;
	EACH_BIT (kind, replay->kinds & replay->dropped_kinds) {
		raise_to(&replay->ready, &replay->droppable[kind]);
		replay->droppable[kind] = (struct lanes){{0}};
	}
}

HOT void take_wait(struct replay_walk *replay, uint32_t index, uint64_t op)
{
	struct replayed_row *restrict row = &replay->rows[index];
	const struct replayed_place *restrict place = &replay->places[op_subject(op)];
	if (G_UNLIKELY(replay->kinds & replay->dropped_kinds))
		drop_edges(replay, place);
	raise_to(&replay->ready, &row->clock);
	struct lanes end = replay->ready;
	double rest = (double)(int64_t)op_amount(op);
	EACH_LANE (i)
		end.of[i] += rest * place->factor.of[i];
	/* These lanes have added the transit to their edges, so the measured transit is taken out of the rest. */
	EACH_BIT (i, replay->network_lanes) {
		end.of[i] -= MAX(replay->ready_with_transit - replay->ready.of[0], 0) * place->factor.of[i];
		end.of[i] = MAX(end.of[i], row->clock.of[i]);
	}

	double counts = replay->kinds & (1 << WAIT_COLLECTIVE | 1 << WAIT_BARRIER | 1 << WAIT_FORK) ? 0 : 1;
	if (replay->balances)
		EACH_LANE (i)
			row->idle.of[i] = counts * (row->idle.of[i] + replay->ready.of[i] - row->clock.of[i]);
	if (replay->ideal_lanes && place->is_mpi)
		EACH_LANE (i)
			row->in_mpi.of[i] += end.of[i] - row->clock.of[i];
	row->clock = end;
	double keeps = replay->kinds == 1 << WAIT_TASK;
	EACH_LANE (i)
		row->early.of[i] *= keeps * replay->loosens.of[i];
	replay->ready = (struct lanes){{0}};
	replay->ready_with_transit = replay->kinds = 0;
	tell_of_wait(replay, index, place);
	EACH_BIT (i, place->changes)
		if (replay->changes[i].change->times)
			replay->changes[i].change->times[index] += op_amount(op);
}

HOT void take_phase(struct replay_walk *replay, uint32_t index, enum op_phase phase)
{
	struct replayed_row *row = &replay->rows[index];
	EACH_BIT (i, replay->balances) {
		int lane = replay->changes[i].lane;
		double extra = balance_phase(replay->changes[i].balance, index, phase);
		double hidden = MIN(extra, row->idle.of[lane]);
		row->clock.of[lane] += extra - hidden;
		row->in_mpi.of[lane] -= hidden;
		row->idle.of[lane] -= hidden;
	}
}

static inline double outside_mpi(const struct replayed_row *row, uint32_t lane)
{
	return row->clock.of[lane] - row->in_mpi.of[lane];
}

WIDEST_VECTORS static void walk(struct replay_walk *replay)
{
	uint32_t index = 0;
	for (uint64_t number = 0; ops_read(&replay->graph->ops, number, &replay->page); number++) {
		for (const uint64_t *next = replay->page.begin, *end = replay->page.end; next < end; next++) {
			uint64_t op = *next, flags = op_amount(op);
			const struct replayed_row *restrict row = &replay->rows[index];
			struct lanes *restrict point = replay->points;
			switch (op_kind(op)) {
			case OP_ROW:
				index ^= op_subject(op);
				continue;
			case OP_WORK:
				take_work(replay, index, op);
				continue;
			case OP_WAIT:
				take_wait(replay, index, op);
				continue;
			case OP_PHASE:
				take_phase(replay, index, op_subject(op));
				continue;
			case OP_BLOCKED:
				continue;
			case OP_MARK:
				EACH_LANE (i)
					point[op_subject(op)].of[i] = row->clock.of[i] - row->early.of[i];
				break;
			case OP_OPEN:
				point[op_subject(op)] = (struct lanes){{0}};
				break;
			case OP_ARRIVE:
				take_arrival(row, &point[op_subject(op)], flags);
				break;
			case OP_EDGE:
				if ((flags = op_edge_flags(op)) & OP_REAL)
					take_edge(replay, op);
				break;
			}
			EACH_BIT (lane, flags & OP_IDEAL ? replay->ideal_lanes : 0)
				ideal_take(replay->ideals[lane], index, outside_mpi(row, lane), op);
		}
	}
}

/* A run ends when the first thread of every task has. */
static struct ideal_run end_lane(struct replay_walk *replay, uint32_t lane)
{
	const struct trace *trace = replay->graph->trace;
	struct ideal *ideal = replay->ideals[lane];
	double end = 0;
	for (const struct trace_task *task = trace->tasks; task < trace->tasks + trace->task_count; task++) {
		const struct replayed_row *row = &replay->rows[task->first_row];
		if (!trace_row_is_monitor(&trace->rows[task->first_row]))
			end = MAX(end, row->clock.of[lane]);
		if (ideal)
			ideal_end(ideal, task->first_row, outside_mpi(row, lane));
	}
	return ideal ? ideal_finish(ideal) : (struct ideal_run){.runtime = (uint64_t)llround(MIN(end, 0x1p62))};
}

/* The scenarios of one walk. */
struct replay_batch {
	struct scenario *scenarios;
	size_t count;
};

/* False if an ideal network has no result. */
static bool replay_batch(const struct graph *graph, const struct replay_batch *batch, double eager_limit)
{
	struct replay_walk *replay = g_new0(struct replay_walk, 1);
	replay->rows = g_new0(struct replayed_row, graph->trace->row_count);
	struct replayed_place *places = replay->places = g_new0(struct replayed_place, graph->places.count);
	replay->points = g_new0(struct lanes, graph->points);
	replay->graph = graph;
	for (size_t i = 0; i < graph->places.count; i++) {
		places[i].is_mpi = graph->places.items[i].kind == CODE_MPI;
		EACH_LANE (lane)
			places[i].factor.of[lane] = 1;
	}

	for (size_t i = 0; i < batch->count; i++)
		add_scenario(replay, &batch->scenarios[i], (int)i + 1, eager_limit);
	if (replay->balances)
		measure_steps(replay);
	walk(replay);
	EACH_BIT (i, replay->balances) {
		replay->changes[i].change->share_alone = balance_share_alone(replay->changes[i].balance);
		balance_free(replay->changes[i].balance);
	}

	bool is_whole = true;
	for (uint32_t i = 0; i < batch->count; i++) {
		struct ideal_run run = end_lane(replay, i + 1);
		batch->scenarios[i].predicted = run.runtime;
		is_whole &= !(batch->scenarios[i].withheld = run.withheld);
	}
	g_free(replay->rows);
	g_free(replay->places);
	g_free(replay->points);
	g_free(replay);
	return is_whole;
}

struct replay_queue {
	const struct graph *graph;
	struct replay_batch *batches;
	size_t count;
};

static void replay_queued(void *context, unsigned index)
{
	const struct replay_queue *queue = context;
	if (!replay_batch(queue->graph, &queue->batches[index], IDEAL_EAGER_LIMIT))
		replay_batch(queue->graph, &queue->batches[index], IDEAL_SECOND_EAGER_LIMIT);
}

void graph_replay(const struct graph *graph, struct scenario *scenarios, size_t count)
{
	g_autofree struct replay_batch *batches = g_new0(struct replay_batch, count);
	struct replay_queue queue = {graph, batches, .count = 0};
	size_t changes = 0;
	for (struct scenario *next = scenarios; next < scenarios + count; next++) {
		if (!queue.count || batches[queue.count - 1].count == REPLAY_SCENARIOS_AT_ONCE ||
		    changes + next->count > REPLAY_MAX_CHANGES) {
			batches[queue.count++].scenarios = next;
			changes = 0;
		}
		batches[queue.count - 1].count++;
		changes += next->count;
	}
	run_each(replay_queued, &queue, queue.count, graph->trace->row_count <= MOST_ROWS_TWICE);
}
