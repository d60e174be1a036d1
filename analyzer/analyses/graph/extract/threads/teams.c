#include "analyzer/analyses/graph/extract/threads/teams.h"

enum { MAX_TEAMS = 1 << 18, OUTERMOST = 1 };

/* The key is the task and the ID. */
struct built_team {
	struct map_key key;
	struct built_row *primary; /* NULL if the trace has no fork */
	uint32_t fork_place, join_place, place;
	uint32_t fork, barrier; /* points. The barrier is the one at which threads and tasks arrive now */
};

void teams_start(struct teams *teams, struct builder *builder)
{
	*teams = (struct teams){builder, model_alloc(builder->model, builder->trace->row_count * sizeof *teams->rows),
	                        MAP_WITH(&builder->model->pool, struct built_team, MAX_TEAMS)};
}

static uint32_t linked_team(const struct built_row *row)
{
	return OUTERMOST + (uint32_t)(builder_link(row, TYPE_OMP_TEAM) & INT32_MAX);
}

static struct built_team *team_of(const struct teams *teams, const struct built_row *row)
{
	uint32_t id = teams->rows[row->index].joining ? teams->rows[row->index].joining : teams->rows[row->index].team;
	return map_find(&teams->teams, row->task, id);
}

static void write_phase(struct teams *teams, struct built_row *row, const struct built_team *team, enum op_phase phase)
{
	builder_flush(teams->builder, row);
	if (team->key.minor == OUTERMOST)
		builder_write(teams->builder, row, OP_PHASE, phase, 0);
}

uint32_t teams_fork(struct teams *teams, struct built_row *row)
{
	/* A trace that does not number teams has only the primary thread of a nested one. */
	uint32_t id = linked_team(row);
	struct built_team *team = map_find(&teams->teams, row->task, id);
	if (team && team->primary)
		id = ~(uint32_t)hash_pair(row->index, row->model->frames.open.count) | 1U << 31;
	if ((team = map_get(&teams->teams, row->task, id)))
		team->primary = row;
	builder_end_slack(teams->builder, row);
	row->waits = true;
	return teams->rows[row->index].forked = id;
}

/* The first thread to enter the region tells which one was forked. */
static void name_region(struct teams *teams, struct built_team *team, struct built_row *row, struct graph_code code)
{
	struct builder *builder = teams->builder;
	struct built_row *primary = team->primary ? team->primary : row;
	team->place = places_child(&builder->places, primary->place, code);
	code.kind = CODE_RUNTIME;
	code.type = TYPE_OMP_PARALLEL;
	code.value = STATE_SCHEDULING;
	team->fork_place = places_child(&builder->places, team->place, code);
	code.value = STATE_SYNCHRONIZATION;
	team->join_place = places_child(&builder->places, team->place, code);
	if (!team->primary)
		return;
	builder_name_work(builder, primary, team->place);
	write_phase(teams, primary, team, PHASE_TEAM);
	team->fork = builder_open(builder, primary, 0);
	builder_arrive(builder, primary, team->fork, 0);
}

static void stop_joining(struct teams *teams, struct built_row *row, uint32_t point)
{
	struct team_row *own = &teams->rows[row->index];
	builder_depend(teams->builder, row, point, WAIT_BARRIER);
	builder_end_wait(teams->builder, row, row->place);
	own->joining = 0;
	row->place = own->place_after_join;
	row->waits = false;
}

uint32_t teams_enter_region(struct teams *teams, struct built_row *row, struct graph_code code)
{
	struct builder *builder = teams->builder;
	struct team_row *own = &teams->rows[row->index];
	uint32_t outer = own->team;
	own->team = own->forked ? own->forked : linked_team(row);
	struct built_team *team = map_get(&teams->teams, row->task, own->team);
	if (team && (!team->fork_place || !team->primary))
		name_region(teams, team, row, code);
	if (team && !own->forked)
		builder_depend(builder, row, team->fork, WAIT_FORK);
	if (team && (own->forked || team->fork))
		builder_end_wait(builder, row, team->fork_place);
	own->forked = 0;
	row->place = team ? team->place : row->place;
	row->waits = false;
	return outer;
}

static void arrive(struct teams *teams, struct built_row *row, struct built_team *team)
{
	if (!team->barrier)
		team->barrier = builder_open(teams->builder, row, 0);
	builder_arrive(teams->builder, row, team->barrier, 0);
}

void teams_enter_barrier(struct teams *teams, struct built_row *row)
{
	struct built_team *team = team_of(teams, row);
	builder_end_slack(teams->builder, row);
	row->waits = true;
	if (!team)
		return;
	write_phase(teams, row, team, PHASE_THREAD);
	arrive(teams, row, team);
	builder_replace(teams->builder, &teams->rows[row->index].barrier, builder_hold(teams->builder, team->barrier));
}

/* When the first thread leaves, all have arrived. */
void teams_leave_barrier(struct teams *teams, struct built_row *row)
{
	struct built_team *team = team_of(teams, row);
	uint32_t *barrier = &teams->rows[row->index].barrier;
	if (team && team->barrier && team->barrier == *barrier) {
		write_phase(teams, row, team, PHASE_TEAM);
		builder_replace(teams->builder, &team->barrier, NO_POINT);
	}
	builder_depend(teams->builder, row, *barrier, WAIT_BARRIER);
	builder_end_wait(teams->builder, row, row->place);
	builder_replace(teams->builder, barrier, NO_POINT);
}

void teams_leave_region(struct teams *teams, struct built_row *row, uint32_t outer)
{
	struct team_row *own = &teams->rows[row->index];
	const struct built_team *team = map_find(&teams->teams, row->task, own->team);
	if (team && team->primary) {
		own->joining = own->team;
		own->place_after_join = row->place;
		row->place = team->join_place;
		/* The barrier of a task that runs a region of its own must outlast that region. */
		uint32_t outer_barrier = builder_hold(teams->builder, own->barrier);
		teams_enter_barrier(teams, row);
		builder_replace(teams->builder, &own->barrier, outer_barrier);
	}
	own->team = outer;
}

void teams_end_joining(struct teams *teams, struct built_row *row)
{
	if (teams->rows[row->index].joining && row->waits)
		stop_joining(teams, row, NO_POINT);
}

void teams_join(struct teams *teams, struct built_row *row, uint32_t id)
{
	struct builder *builder = teams->builder;
	struct built_team *team = map_find(&teams->teams, row->task, id);
	if (teams->rows[row->index].forked)
		builder_end_wait(builder, row, row->place);
	teams->rows[row->index].forked = 0;
	if (!team)
		return;
	write_phase(teams, row, team, PHASE_TEAM);
	const struct trace_task *task = &builder->trace->tasks[row->task];
	for (struct built_row *member = &builder->rows[task->first_row];
	     member < &builder->rows[task->first_row + task->rows]; member++) {
		if (teams->rows[member->index].joining != id || !member->waits)
			continue;
		builder_advance(builder, member, row->now);
		stop_joining(teams, member, team->barrier);
	}
	builder_release(builder, team->fork);
	builder_release(builder, team->barrier);
	map_remove(&teams->teams, row->task, id);
}

void teams_end_task(struct teams *teams, struct built_row *row)
{
	struct built_team *team = team_of(teams, row);
	if (team)
		arrive(teams, row, team);
}
