#include "analyzer/analyses/graph/extract/threads/locks.h"

enum { MAX_RELEASES = 1 << 14 };

/* The values of TYPE_PTHREAD_CALL that matter here. */
enum {
	PTHREAD_EXITS = 1,
	PTHREAD_CREATES = 2,
	PTHREAD_JOINS = 3,
	PTHREAD_UNLOCKS_RWLOCK = 7,
	PTHREAD_UNLOCKS = 9,
	PTHREAD_SIGNALS = 10,
	PTHREAD_BROADCASTS = 11,
	PTHREAD_AWAITS_SIGNAL = 12,
	PTHREAD_MEETS = 13,
};

/* The key is the task and the type, and then the lock's address or one of the calls above. */
struct lock_release {
	struct map_key key;
	uint32_t point;
};

void locks_start(struct locks *locks, struct builder *builder)
{
	*locks = (struct locks){builder, model_alloc(builder->model, builder->trace->row_count * sizeof *locks->rows),
	                        MAP_WITH(&builder->model->pool, struct lock_release, SIZE_MAX),
	                        model_alloc(builder->model, builder->trace->task_count * sizeof *locks->unjoined)};
}

/* The last release of a lock. Only recent ones matter, so all are forgotten when there are too many. */
static uint32_t *release_of(struct locks *locks, const struct built_row *row, uint32_t type, int64_t which)
{
	if (locks->releases.count > MAX_RELEASES + 4 * locks->builder->trace->task_count) {
		MAP_EACH (const struct lock_release, release, &locks->releases)
			builder_release(locks->builder, release->point);
		map_clear(&locks->releases);
	}
	return &((struct lock_release *)map_get(&locks->releases, (uint64_t)row->task << 32 | type, (uint64_t)which))
	                ->point;
}

static void depend_if_waited(struct builder *builder, struct built_row *row, uint32_t point, enum wait_kind kind)
{
	builder_flush(builder, row);
	if (builder_time(builder, point) > row->written)
		builder_depend(builder, row, point, kind);
}

void locks_step(struct locks *locks, struct built_row *row, struct graph_code code)
{
	struct builder *builder = locks->builder;
	struct locking_row *own = &locks->rows[row->index];
	int64_t step = code.value;
	own->line = step == LOCK_ACQUIRING || code.line ? code.line : own->line;
	code.line = own->line;
	code.line_type = type_row(code.type)->line_type;
	code.value = LOCK_HELD;
	code.kind = CODE_RUNTIME;
	if (step == LOCK_ACQUIRING) {
		builder_end_slack(builder, row);
		row->place = places_child(&builder->places, row->place, code);
		row->waits = true;
	} else if (step == LOCK_HELD) {
		own->address = builder_link(row, TYPE_OMP_LOCK_ADDRESS);
		(code.type == TYPE_OMP_ORDERED ? builder_depend : depend_if_waited)(
			builder, row, *release_of(locks, row, code.type, own->address), WAIT_LOCK);
		builder_end_wait(builder, row, places_child(&builder->places, row->place, code));
		code.kind = CODE_LOCKED;
		row->place = places_child(&builder->places, row->place, code);
	} else if (step == LOCK_RELEASING) {
		builder_replace(builder, release_of(locks, row, code.type, own->address),
		                builder_mark(builder, row, 0));
	}
}

static void arrive(struct locks *locks, struct built_row *row, int64_t call)
{
	uint32_t *point = release_of(locks, row, TYPE_PTHREAD_CALL, call);
	if (!*point)
		*point = builder_open(locks->builder, row, 0);
	builder_arrive(locks->builder, row, *point, 0);
}

static void begin_step(struct builder *builder, struct built_row *row)
{
	builder_flush(builder, row);
	builder_write(builder, row, OP_PHASE, PHASE_TEAM, 0);
}

/* The trace does not say which mutex, condition, barrier or thread a call is for, so a task has one of each. */
void locks_enter_pthread_call(struct locks *locks, struct built_row *row, int64_t call)
{
	struct builder *builder = locks->builder;
	if (call == PTHREAD_CREATES && !locks->unjoined[row->task]++)
		begin_step(builder, row);
	if (call == PTHREAD_MEETS || call == PTHREAD_EXITS)
		arrive(locks, row, call);
	if (call == PTHREAD_MEETS)
		builder_replace(builder, &locks->rows[row->index].awaited,
		                builder_hold(builder, *release_of(locks, row, TYPE_PTHREAD_CALL, call)));
	int64_t kind = call == PTHREAD_UNLOCKS_RWLOCK || call == PTHREAD_AWAITS_SIGNAL ? PTHREAD_UNLOCKS
	               : call == PTHREAD_BROADCASTS                                    ? PTHREAD_SIGNALS
	                                                                               : call;
	if (kind == PTHREAD_CREATES || kind == PTHREAD_UNLOCKS || kind == PTHREAD_SIGNALS)
		builder_replace(builder, release_of(locks, row, TYPE_PTHREAD_CALL, kind),
		                builder_mark(builder, row, 0));
}

void locks_leave_pthread_call(struct locks *locks, struct built_row *row, int64_t call)
{
	struct builder *builder = locks->builder;
	uint32_t *awaited = &locks->rows[row->index].awaited;
	if (call == PTHREAD_MEETS) {
		uint32_t *barrier = release_of(locks, row, TYPE_PTHREAD_CALL, call);
		builder_depend(builder, row, *awaited, WAIT_BARRIER);
		if (*barrier == *awaited) {
			builder_replace(builder, barrier, NO_POINT);
			begin_step(builder, row);
		}
	} else if (call == PTHREAD_JOINS) {
		if (locks->unjoined[row->task] && !--locks->unjoined[row->task])
			begin_step(builder, row);
		builder_depend(builder, row, *release_of(locks, row, TYPE_PTHREAD_CALL, PTHREAD_EXITS), WAIT_TASK);
	} else if (call == PTHREAD_AWAITS_SIGNAL) {
		depend_if_waited(builder, row, *release_of(locks, row, TYPE_PTHREAD_CALL, PTHREAD_SIGNALS), WAIT_TASK);
	} else if (call > PTHREAD_JOINS && call < PTHREAD_UNLOCKS && call != PTHREAD_UNLOCKS_RWLOCK) {
		depend_if_waited(builder, row, *release_of(locks, row, TYPE_PTHREAD_CALL, PTHREAD_UNLOCKS), WAIT_LOCK);
	}
	builder_end_wait(builder, row, row->place);
}

void locks_begin_pthread(struct locks *locks, struct built_row *row)
{
	uint32_t waited_at = row->slack.time ? row->slack.place : row->place;
	builder_depend(locks->builder, row, *release_of(locks, row, TYPE_PTHREAD_CALL, PTHREAD_CREATES), WAIT_FORK);
	builder_end_wait(locks->builder, row, waited_at);
}

void locks_end_pthread(struct locks *locks, struct built_row *row)
{
	arrive(locks, row, PTHREAD_EXITS);
}
