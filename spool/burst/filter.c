#include "spool/burst/filter.h"

#include <libdeflate.h>
#include <string.h>

enum { IN_GAP, IN_COMPUTATION };
enum { SHORTEST_STATE_NS = 4, MARK_WORDS = 3 };

/* The most that one input event and the closing of the row can write together. */
enum { MARGIN_WORDS = 2 * (TALLY_MOST_WORDS + BURST_HELD_WORDS + 4 * GAP_MOST_WORDS + 8 * BURST_COUNTERS) };
_Static_assert((int)MARGIN_WORDS < (int)BURST_OUTPUT_WORDS, "the output has room");

struct burst_run {
	struct burst_filter *filter;
	const struct burst_pass *pass;
	uint64_t *out;
};

uint32_t burst_filter_checksum(const struct burst_filter *filter)
{
	return libdeflate_crc32(0, (const char *)filter + sizeof filter->checksum,
	                        sizeof *filter - sizeof filter->checksum);
}

static struct burst_frame *top(struct burst_filter *filter)
{
	return &filter->frames[filter->frame_count];
}

static void put_timed(struct burst_run *run, enum spool_operation operation, uint32_t argument, uint64_t ticks)
{
	run->out = spool_put_timed(run->out, operation, argument, ticks);
}

static void add_reading(struct burst_filter *filter, uint32_t type, uint64_t increase)
{
	struct burst_counter *counter = filter->counters;
	while (counter < filter->counters + filter->counter_count && counter->type != type)
		counter++;
	if (counter == filter->counters + BURST_COUNTERS)
		return;
	filter->counter_count += counter == filter->counters + filter->counter_count;
	counter->type = type;
	counter->sums[filter->follows_computation] += increase;
	counter->was_read[filter->follows_computation] = true;
}

static void put_counters(struct burst_run *run, int where)
{
	for (uint32_t i = 0; i < run->filter->counter_count; i++) {
		struct burst_counter *counter = &run->filter->counters[i];
		if (counter->was_read[where])
			run->out = spool_put_wide(run->out, counter->type, counter->sums[where]);
		counter->sums[where] = counter->was_read[where] = 0;
	}
}

/* A burst's last counter readings come after the event that ends the burst, so its sums wait for the next event. */
static void put_burst_counters(struct burst_run *run)
{
	if (run->filter->ends_burst)
		put_counters(run, IN_COMPUTATION);
	run->filter->ends_burst = false;
}

/* Writes the zeros that start the gap, on the last line written; then a timed event with the statistics and counters. */
static void end_gap(struct burst_run *run, enum spool_operation operation, uint32_t argument, uint64_t ticks)
{
	put_burst_counters(run);
	run->out = gap_put_start(&run->filter->gap, run->out);
	put_timed(run, operation, argument, ticks);
	run->out = gap_put_end(&run->filter->gap, run->pass->ticks_per_ns, run->out);
	put_counters(run, IN_GAP);
}

static void put_held(struct burst_run *run)
{
	run->out = mempcpy(run->out, run->filter->held, run->filter->held_count * sizeof *run->out);
	run->filter->held_count = 0;
}

static void start_burst(struct burst_run *run)
{
	end_gap(run, OP_ENTER, run->filter->name, run->filter->start);
	put_held(run);
	run->filter->is_burst = true;
	run->filter->needs_a_burst = false;
}

/* The computation was short: its time and counters go to the gap. */
static void drop_computation(struct burst_run *run)
{
	struct burst_filter *filter = run->filter;
	put_held(run);
	filter->gap.activities[GAP_USEFUL].ticks += filter->useful_ticks;
	filter->gap.activities[GAP_USEFUL].count += filter->useful_ticks > 0;
	for (struct burst_counter *it = filter->counters; it < filter->counters + filter->counter_count; it++)
		*it = (struct burst_counter){{it->sums[IN_GAP] + it->sums[IN_COMPUTATION]},
		                             it->type,
		                             {it->was_read[IN_GAP] || it->was_read[IN_COMPUTATION]}};
	filter->follows_computation = false;
}

static bool is_long(const struct burst_filter *filter)
{
	return filter->clock.ticks - filter->start >= filter->threshold;
}

static void end_computation(struct burst_run *run)
{
	struct burst_filter *filter = run->filter;
	if (!filter->is_burst && is_long(filter))
		start_burst(run);
	if (!filter->is_burst) {
		drop_computation(run);
		return;
	}
	put_timed(run, OP_LEAVE, 0, filter->clock.ticks);
	/* BasicAnalysis counts as useful the time between two events of this type, less the second one's value. */
	if (filter->gap.has_mpi)
		run->out = spool_put_value(run->out, TYPE_GAP_MPI_TIME, 0);
	filter->ends_burst = true;
}

/* Adds the time since the last call to the top frame's activity. Call before the top frame or the pause changes. */
static void charge_activity(struct burst_filter *filter)
{
	uint64_t elapsed = filter->paused ? 0 : filter->clock.ticks - filter->activity_start;
	filter->activity_start = filter->clock.ticks;
	if (top(filter)->activity == GAP_USEFUL)
		filter->useful_ticks += elapsed;
	else
		filter->gap.activities[top(filter)->activity].ticks += elapsed;
}

/* Starts or ends a computation. Call after the top frame or the pause has changed. */
static void follow_state(struct burst_run *run, uint32_t id)
{
	struct burst_filter *filter = run->filter;
	bool computing = top(filter)->state == STATE_RUNNING && !filter->paused;
	if (computing == filter->computing)
		return;
	if (computing) {
		filter->start = filter->clock.ticks;
		filter->name = filter->is_device ? id : 0;
		filter->useful_ticks = 0;
		filter->is_burst = false;
	} else {
		end_computation(run);
	}
	filter->computing = computing;
}

/* A frame with no type is a wait: for a team's join, or in a polling loop. */
static enum gap_activity activity_of(struct burst_definition definition)
{
	if (definition.type == TYPE_MPI_POINT_TO_POINT)
		return GAP_P2P;
	if (definition.type == TYPE_MPI_COLLECTIVE)
		return GAP_COLLECTIVE;
	struct type_traits traits = type_traits(definition.type);
	if (traits.role == ROLE_MPI_CALL ||
	    (!definition.type && (definition.state == STATE_WAIT || definition.state == STATE_PROBE)))
		return GAP_OTHER_MPI;
	if (definition.type && traits.family != FAMILY_OPENMP)
		return GAP_NONE;
	return definition.state == STATE_SYNCHRONIZATION              ? GAP_SYNC
	       : definition.state == STATE_SCHEDULING                 ? GAP_OVERHEAD
	       : definition.state == STATE_RUNNING && definition.type ? GAP_USEFUL
	                                                              : GAP_NONE;
}

/* Other tools recognize an MPI trace by MPI_Init's event type. */
static bool is_shown(struct burst_definition definition)
{
	return definition.type == TYPE_FLUSH ||
	       (definition.type == TYPE_MPI_OTHER &&
	        (definition.value == MPI_VALUE_INIT || definition.value == MPI_VALUE_FINALIZE));
}

static void enter(struct burst_run *run, uint32_t id, bool seen)
{
	struct burst_filter *filter = run->filter;
	struct burst_definition definition = run->pass->definition(run->pass->context, id);
	uint32_t depth = filter->depth++;
	if ((!definition.state && top(filter)->state != STATE_IDLE) || filter->frame_count == BURST_FRAMES)
		return;

	enum gap_activity activity = activity_of(definition);
	bool is_first_mpi = !filter->gap.has_mpi && type_is_mpi_call(definition.type);
	struct burst_frame frame = {depth, replay_state_within(definition.state, top(filter)->state), (uint8_t)activity,
	                            seen && is_shown(definition)};
	charge_activity(filter);
	filter->frames[++filter->frame_count] = frame;
	filter->gap.has_mpi |= is_first_mpi;
	follow_state(run, id);
	if (seen && activity != GAP_USEFUL && (definition.type || activity == GAP_SYNC))
		filter->gap.activities[activity].count++;
	if (frame.is_shown)
		put_timed(run, OP_ENTER, id, filter->clock.ticks);
	if (is_first_mpi && !filter->ends_burst)
		run->out = spool_put_value(run->out, TYPE_GAP_MPI_TIME, 0);
}

static void leave(struct burst_run *run, uint32_t depth)
{
	struct burst_filter *filter = run->filter;
	filter->depth = depth;
	while (filter->frame_count && top(filter)->depth >= depth) {
		charge_activity(filter);
		if (top(filter)->is_shown)
			put_timed(run, OP_LEAVE, 0, filter->clock.ticks);
		filter->frame_count--;
		follow_state(run, 0);
	}
}

/* The row ends, or is about to begin again. */
static void close_row(struct burst_run *run)
{
	struct burst_filter *filter = run->filter;
	leave(run, 0);
	charge_activity(filter);
	top(filter)->state = STATE_IDLE;
	follow_state(run, 0);
	if (filter->in_use)
		end_gap(run, OP_MARK, 0, filter->clock.ticks);
	filter->in_use = filter->paused = false;
}

static void begin_row(struct burst_run *run, uint8_t state)
{
	struct burst_filter *filter = run->filter;
	close_row(run);
	put_timed(run, OP_BEGIN, STATE_IDLE, filter->clock.ticks);
	filter->in_use = filter->is_mark = filter->is_written = true;
	top(filter)->state = state;
	follow_state(run, 0);
}

static void switch_pause(struct burst_run *run, enum spool_operation operation)
{
	struct burst_filter *filter = run->filter;
	charge_activity(filter);
	filter->paused = operation == OP_PAUSE;
	follow_state(run, 0);
	if (filter->ends_burst)
		put_timed(run, operation, 0, filter->clock.ticks);
	else
		end_gap(run, operation, 0, filter->clock.ticks);
}

/* Passes on a value or a note, with the time of the last timed event. Within a computation that is still short the
 * words are held back, since a burst's entry must come before them. If they do not fit, it becomes a burst now. */
static void pass_on(struct burst_run *run, const uint64_t *words, size_t count)
{
	struct burst_filter *filter = run->filter;
	if (filter->computing && !filter->is_burst &&
	    (is_long(filter) || filter->held_count + count + MARK_WORDS > BURST_HELD_WORDS))
		start_burst(run);

	bool holds = filter->computing && !filter->is_burst && (!filter->is_written || filter->held_count);
	uint64_t *out = holds ? filter->held + filter->held_count : run->out;
	if (!filter->is_written)
		out = spool_put_timed(out, OP_MARK, 0, filter->clock.ticks);
	filter->is_written = true;
	out = mempcpy(out, words, count * sizeof *out);
	if (holds)
		filter->held_count = (uint32_t)(out - filter->held);
	else
		run->out = out;
}

/* Values on a frame's entry or exit describe the frame and are dropped with it, except for the rare readings that
 * only share its time. Values on a mark pass, except those of MPI and OpenMP, such as failed polls and locks, which are
 * as frequent as frames. A type without a label is the program's own, whatever its number. */
static bool is_wanted(const struct burst_filter *filter, uint32_t type)
{
	enum type_family family = type_traits(type).family;
	if (!filter->is_mark)
		return type == TYPE_COUNTER_SET || type == TYPE_CPU || family == FAMILY_RUSAGE;
	return (family != FAMILY_MPI && family != FAMILY_OPENMP) || !type_row(type)->label;
}

static void take_note(struct burst_run *run, uint32_t id)
{
	if (id && is_wanted(run->filter, run->pass->definition(run->pass->context, id).type))
		pass_on(run, &(uint64_t){spool_word(OP_NOTE, id, 0)}, 1);
}

/* Forgets the last timed event. Call when the clock has moved to the next one. */
static void start_event(struct burst_run *run)
{
	struct burst_filter *filter = run->filter;
	put_burst_counters(run);
	filter->follows_computation = filter->computing;
	filter->is_mark = filter->is_written = false;
	filter->sent = filter->received = 0;
}

static void take_timed(struct burst_run *run, uint64_t word)
{
	struct burst_filter *filter = run->filter;
	enum spool_operation operation = spool_operation(word);
	start_event(run);
	switch (operation) {
	case OP_ENTER:
	case OP_ENTER_UNSEEN:
		enter(run, spool_argument(word), operation == OP_ENTER);
		break;
	case OP_MARK:
		filter->is_mark = true;
		take_note(run, spool_argument(word));
		break;
	case OP_BEGIN:
		begin_row(run, (uint8_t)spool_argument(word));
		break;
	case OP_END:
		close_row(run);
		put_timed(run, OP_END, 0, filter->clock.ticks);
		break;
	case OP_PAUSE:
	case OP_RESUME:
		switch_pause(run, operation);
		break;
	default:
		leave(run, (uint32_t)replay_depth_after(word, filter->depth));
	}
}

/* Writes the sums when the counter set changes. Otherwise a counter that is in both sets would cover more time than
 * the counters beside it. */
static void end_counter_set(struct burst_run *run)
{
	struct burst_filter *filter = run->filter;
	if (filter->ends_burst) {
		put_counters(run, IN_COMPUTATION);
		return;
	}
	if (filter->computing && !filter->is_burst && filter->clock.ticks > filter->start) {
		put_timed(run, OP_MARK, 0, filter->start);
		put_counters(run, IN_GAP);
	}
	for (struct burst_counter *it = filter->counters; it < filter->counters + filter->counter_count; it++) {
		if (!it->was_read[IN_GAP] && !it->was_read[IN_COMPUTATION])
			continue;
		uint64_t words[2];
		spool_put_wide(words, it->type, it->sums[IN_GAP] + it->sums[IN_COMPUTATION]);
		*it = (struct burst_counter){.type = it->type};
		pass_on(run, words, 2);
	}
}

static void take_value(struct burst_run *run, const uint64_t *words)
{
	struct burst_filter *filter = run->filter;
	uint32_t type = spool_high(*words);
	uint64_t value = (uint64_t)spool_value(words);
	enum type_role role = type_role(type);
	if (type == TYPE_COUNTER_SET)
		end_counter_set(run);
	if (role_is_counter(role))
		add_reading(filter, type, value);
	else if (role == ROLE_BYTES_SENT)
		filter->sent = value;
	else if (role == ROLE_BYTES_RECEIVED)
		filter->received = value;
	else if (is_wanted(filter, type))
		pass_on(run, words, spool_length(spool_operation(*words)));
}

/* A collective's communicator comes last, after its sizes. */
static void take_communicator(struct burst_filter *filter, uint64_t key)
{
	struct burst_frame *frame = top(filter);
	if (frame->activity != GAP_COLLECTIVE)
		return;
	if (key == SPOOL_WORLD) {
		filter->gap.activities[frame->activity].count--;
		filter->gap.activities[frame->activity = GAP_WORLD].count++;
	}
	filter->gap.activities[frame->activity].sent += filter->sent;
	filter->gap.activities[frame->activity].received += filter->received;
}

static void take_message(struct burst_run *run, const uint64_t *words)
{
	const struct spool_message *message = (const void *)words;
	if (!spool_argument(message->head))
		gap_add_message(&run->filter->gap, message);
	run->out = message_tally_count(&run->filter->tally, message, run->out);
}

static void take_untimed(struct burst_run *run, const uint64_t *words)
{
	switch (spool_operation(*words)) {
	case OP_NOTE:
		take_note(run, spool_argument(*words));
		break;
	case OP_VALUE:
	case OP_WIDE_VALUE:
		take_value(run, words);
		break;
	case OP_COMMUNICATOR:
		take_communicator(run->filter, words[1]);
		break;
	case OP_SEND:
	case OP_RECEIVE:
		take_message(run, words);
		break;
	case OP_UNCERTAIN:
	case OP_FINISH:
		run->out = mempcpy(run->out, words, spool_length(spool_operation(*words)) * sizeof *words);
		break;
	default:
		break;
	}
}

static void finish(struct burst_run *run, const struct replay_end *end)
{
	struct burst_filter *filter = run->filter;
	if (filter->in_use && end->unwind_ticks && end->unwind_depth < filter->depth) {
		replay_advance(&filter->clock, replay_unwind_ticks(end));
		start_event(run);
		leave(run, end->unwind_depth);
	}
	replay_advance(&filter->clock, end->ticks);
	start_event(run);
	bool may_run = filter->in_use, was_paused = filter->paused;
	close_row(run);
	/* Other tools expect a Running state in every task, so a task without a burst gets a very short one. */
	if (filter->needs_a_burst && may_run) {
		if (was_paused)
			put_timed(run, OP_RESUME, 0, filter->clock.ticks);
		put_timed(run, OP_ENTER, 0, filter->clock.ticks);
		put_timed(run, OP_LEAVE, 0,
		          filter->clock.ticks + (uint64_t)(SHORTEST_STATE_NS * run->pass->ticks_per_ns) + 1);
	}
	run->out = message_tally_put(&filter->tally, run->out);
}

bool burst_filter_run(struct burst_filter *filter, struct burst_pass *pass, const uint64_t *words, size_t count,
                      uint64_t position, const struct replay_end *end)
{
	struct burst_run run = {filter, pass, pass->words};
	const uint64_t *full = pass->words + BURST_OUTPUT_WORDS - MARGIN_WORDS;
	size_t done = filter->consumed - position;
	while (done < count && run.out < full) {
		unsigned operation = spool_operation(words[done]);
		if (!replay_is_valid(words[done], count - done))
			break;
		if (replay_tick(&filter->clock, words + done))
			take_timed(&run, words[done]);
		else
			take_untimed(&run, words + done);
		done += spool_length(operation);
	}

	bool has_more = run.out >= full;
	if (!has_more && end)
		finish(&run, end);
	pass->count = (size_t)(run.out - pass->words);
	filter->consumed = position + done;
	filter->produced += pass->count;
	return has_more;
}
