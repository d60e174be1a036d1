#include "spool/burst/filter.h"

#include <libdeflate.h>
#include <string.h>

#include "events/types.h"

enum { IN_GAP, IN_COMPUTATION };
enum { SHORTEST_STATE_NS = 4 };

/* More than one event in and the row's end can write. */
enum { MARGIN_WORDS = 2 * (TALLY_MOST_WORDS + BURST_HELD_WORDS + 4 * GAP_MOST_WORDS + 8 * BURST_COUNTERS) };
_Static_assert((int)MARGIN_WORDS < (int)BURST_OUTPUT_WORDS, "the output has room");

struct sieve {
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

static void put_timed(struct sieve *sieve, enum spool_operation operation, uint32_t argument, uint64_t ticks)
{
	sieve->out = spool_put_timed(sieve->out, operation, argument, ticks);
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
	counter->sums[filter->ends_computation] += increase;
	counter->was_read[filter->ends_computation] = true;
}

static void put_counters(struct sieve *sieve, int where)
{
	for (uint32_t i = 0; i < sieve->filter->counter_count; i++) {
		struct burst_counter *counter = &sieve->filter->counters[i];
		if (counter->was_read[where])
			sieve->out = spool_put_wide(sieve->out, counter->type, counter->sums[where]);
		counter->sums[where] = counter->was_read[where] = 0;
	}
}

/* A burst's last readings follow the event that ends it, so its line stays open until the next. */
static void close_line(struct sieve *sieve)
{
	if (sieve->filter->ends_burst)
		put_counters(sieve, IN_COMPUTATION);
	sieve->filter->ends_burst = false;
}

static void end_gap(struct sieve *sieve, enum spool_operation operation, uint32_t argument, uint64_t ticks)
{
	close_line(sieve);
	sieve->out = gap_put_start(&sieve->filter->gap, sieve->out);
	put_timed(sieve, operation, argument, ticks);
	sieve->out = gap_put_end(&sieve->filter->gap, sieve->pass->ticks_per_ns, sieve->out);
	put_counters(sieve, IN_GAP);
}

static void put_held(struct sieve *sieve)
{
	sieve->out = mempcpy(sieve->out, sieve->filter->held, sieve->filter->held_count * sizeof *sieve->out);
	sieve->filter->held_count = 0;
}

static void keep_computation(struct sieve *sieve)
{
	end_gap(sieve, OP_ENTER, sieve->filter->name, sieve->filter->start);
	put_held(sieve);
	sieve->filter->is_kept = true;
	sieve->filter->needs_a_burst = false;
}

static void drop_computation(struct sieve *sieve)
{
	struct burst_filter *filter = sieve->filter;
	put_held(sieve);
	filter->gap.activities[ACTIVITY_USEFUL].ticks += filter->useful_ticks;
	filter->gap.activities[ACTIVITY_USEFUL].count += filter->useful_ticks > 0;
	for (struct burst_counter *it = filter->counters; it < filter->counters + filter->counter_count; it++)
		*it = (struct burst_counter){{it->sums[IN_GAP] + it->sums[IN_COMPUTATION]},
		                             it->type,
		                             {it->was_read[IN_GAP] || it->was_read[IN_COMPUTATION]}};
	filter->ends_computation = false;
}

static bool is_long(const struct burst_filter *filter)
{
	return filter->ticks - filter->start >= filter->threshold;
}

static void end_computation(struct sieve *sieve)
{
	struct burst_filter *filter = sieve->filter;
	if (!filter->is_kept && is_long(filter))
		keep_computation(sieve);
	if (!filter->is_kept) {
		drop_computation(sieve);
		return;
	}
	put_timed(sieve, OP_LEAVE, 0, filter->ticks);
	/* BasicAnalysis takes the time between two of these, less the second, for useful. */
	if (filter->gap.has_mpi)
		sieve->out = spool_put_value(sieve->out, TYPE_GAP_MPI_TIME, 0);
	filter->ends_burst = true;
}

/* Call before the top frame or the pause changes. */
static void charge_activity(struct burst_filter *filter)
{
	uint64_t elapsed = filter->paused ? 0 : filter->ticks - filter->activity_start;
	filter->activity_start = filter->ticks;
	if (top(filter)->activity == ACTIVITY_USEFUL)
		filter->useful_ticks += elapsed;
	else
		filter->gap.activities[top(filter)->activity].ticks += elapsed;
}

/* Call after it has. */
static void follow_state(struct sieve *sieve, uint32_t id)
{
	struct burst_filter *filter = sieve->filter;
	bool computing = top(filter)->state == STATE_RUNNING && !filter->paused;
	if (computing == filter->computing)
		return;
	if (computing) {
		filter->start = filter->ticks;
		filter->name = filter->is_device ? id : 0;
		filter->useful_ticks = 0;
		filter->is_kept = false;
	} else {
		end_computation(sieve);
	}
	filter->computing = computing;
}

static bool is_openmp(uint32_t type)
{
	return type / 1000 == TYPE_OMP_PARALLEL / 1000 && type != TYPE_PTHREAD_FUNCTION;
}

/* Frames of no type are waits: for a team's join, or in a polling loop. */
static enum activity activity_of(struct burst_definition meaning)
{
	if (meaning.type == TYPE_MPI_POINT_TO_POINT)
		return ACTIVITY_P2P;
	if (meaning.type == TYPE_MPI_COLLECTIVE)
		return ACTIVITY_COLLECTIVE;
	if (type_is_mpi_call(meaning.type) ||
	    (!meaning.type && (meaning.state == STATE_WAIT || meaning.state == STATE_PROBE)))
		return ACTIVITY_OTHER_MPI;
	if (meaning.type && !is_openmp(meaning.type))
		return ACTIVITY_NONE;
	return meaning.state == STATE_SYNCHRONIZATION           ? ACTIVITY_SYNC
	       : meaning.state == STATE_SCHEDULING              ? ACTIVITY_OVERHEAD
	       : meaning.state == STATE_RUNNING && meaning.type ? ACTIVITY_USEFUL
	                                                        : ACTIVITY_NONE;
}

/* Tools know a trace of MPI by the type of MPI_Init. */
static bool is_shown(struct burst_definition meaning)
{
	return meaning.type == TYPE_FLUSH || (meaning.type == TYPE_MPI_OTHER &&
	                                      (meaning.value == MPI_VALUE_INIT || meaning.value == MPI_VALUE_FINALIZE));
}

static void enter(struct sieve *sieve, uint32_t id, bool seen)
{
	struct burst_filter *filter = sieve->filter;
	struct burst_definition meaning = sieve->pass->meaning(sieve->pass->context, id);
	uint32_t depth = filter->depth++;
	if ((!meaning.state && top(filter)->state != STATE_IDLE) || filter->frame_count == BURST_FRAMES)
		return;

	enum activity activity = activity_of(meaning);
	bool is_first_mpi = type_is_mpi_call(meaning.type) && !filter->gap.has_mpi;
	struct burst_frame frame = {depth, replay_state_within(meaning.state, top(filter)->state), (uint8_t)activity,
	                            seen && is_shown(meaning)};
	charge_activity(filter);
	filter->frames[++filter->frame_count] = frame;
	filter->gap.has_mpi |= is_first_mpi;
	follow_state(sieve, id);
	if (seen && activity != ACTIVITY_USEFUL && (meaning.type || activity == ACTIVITY_SYNC))
		filter->gap.activities[activity].count++;
	if (frame.is_shown)
		put_timed(sieve, OP_ENTER, id, filter->ticks);
	if (is_first_mpi && !filter->ends_burst)
		sieve->out = spool_put_value(sieve->out, TYPE_GAP_MPI_TIME, 0);
}

static void leave(struct sieve *sieve, uint32_t depth)
{
	struct burst_filter *filter = sieve->filter;
	filter->depth = depth;
	while (filter->frame_count && top(filter)->depth >= depth) {
		charge_activity(filter);
		if (top(filter)->is_shown)
			put_timed(sieve, OP_LEAVE, 0, filter->ticks);
		filter->frame_count--;
		follow_state(sieve, 0);
	}
}

/* The row ends, or is about to begin again. */
static void close_row(struct sieve *sieve)
{
	struct burst_filter *filter = sieve->filter;
	leave(sieve, 0);
	charge_activity(filter);
	top(filter)->state = STATE_IDLE;
	follow_state(sieve, 0);
	if (filter->in_use)
		end_gap(sieve, OP_MARK, 0, filter->ticks);
	filter->in_use = filter->paused = false;
}

static void begin_row(struct sieve *sieve, uint8_t state)
{
	struct burst_filter *filter = sieve->filter;
	close_row(sieve);
	put_timed(sieve, OP_BEGIN, STATE_IDLE, filter->ticks);
	filter->in_use = filter->keeps_values = filter->is_written = true;
	top(filter)->state = state;
	follow_state(sieve, 0);
}

static void switch_pause(struct sieve *sieve, enum spool_operation operation)
{
	struct burst_filter *filter = sieve->filter;
	charge_activity(filter);
	filter->paused = operation == OP_PAUSE;
	follow_state(sieve, 0);
	if (filter->ends_burst)
		put_timed(sieve, operation, 0, filter->ticks);
	else
		end_gap(sieve, operation, 0, filter->ticks);
}

/* Passes on a value or a note, on a line of the last event's time. */
static void keep(struct sieve *sieve, const uint64_t *words, size_t count)
{
	struct burst_filter *filter = sieve->filter;
	if (filter->computing && !filter->is_kept &&
	    (is_long(filter) || filter->held_count + count + 3 > BURST_HELD_WORDS))
		keep_computation(sieve);

	bool holds = filter->computing && !filter->is_kept && (!filter->is_written || filter->held_count);
	uint64_t *out = holds ? filter->held + filter->held_count : sieve->out;
	if (!filter->is_written)
		out = spool_put_timed(out, OP_MARK, 0, filter->ticks);
	filter->is_written = true;
	out = mempcpy(out, words, count * sizeof *out);
	if (holds)
		filter->held_count = (uint32_t)(out - filter->held);
	else
		sieve->out = out;
}

/* What MPI and OpenMP record outside their frames, such as failed polls and locks, is as frequent as those.
 * Of the values on a frame's line, the few that are not about the frame come seldom. */
static bool is_wanted(const struct burst_filter *filter, uint32_t type)
{
	if (!filter->keeps_values)
		return type == TYPE_COUNTER_SET || type == TYPE_CPU ||
		       (type >= TYPE_USER_TIME && type <= TYPE_HEAP_USED);
	return !((type / 1000000 == TYPE_MPI_OTHER / 1000000 || is_openmp(type)) && type_row(type)->label);
}

static void take_note(struct sieve *sieve, uint32_t id)
{
	if (id && is_wanted(sieve->filter, sieve->pass->meaning(sieve->pass->context, id).type))
		keep(sieve, &(uint64_t){spool_word(OP_NOTE, id, 0)}, 1);
}

static void advance(struct sieve *sieve, uint64_t ticks)
{
	struct burst_filter *filter = sieve->filter;
	close_line(sieve);
	filter->ticks = ticks > filter->ticks ? ticks : filter->ticks;
	filter->ends_computation = filter->computing;
	filter->keeps_values = filter->is_written = false;
	filter->sent = filter->received = 0;
}

static void take_timed(struct sieve *sieve, uint64_t word)
{
	struct burst_filter *filter = sieve->filter;
	enum spool_operation operation = spool_operation(word);
	advance(sieve, filter->base + spool_high(word));
	switch (operation) {
	case OP_ENTER:
	case OP_ENTER_UNSEEN:
		enter(sieve, spool_argument(word), operation == OP_ENTER);
		break;
	case OP_MARK:
		filter->keeps_values = true;
		take_note(sieve, spool_argument(word));
		break;
	case OP_BEGIN:
		begin_row(sieve, (uint8_t)spool_argument(word));
		break;
	case OP_END:
		close_row(sieve);
		put_timed(sieve, OP_END, 0, filter->ticks);
		break;
	case OP_PAUSE:
	case OP_RESUME:
		switch_pause(sieve, operation);
		break;
	default:
		leave(sieve, (uint32_t)replay_depth_after(word, filter->depth));
	}
}

/* A sum must not span two sets, or a counter of both would cover more time than a counter of one. */
static void end_counter_set(struct sieve *sieve)
{
	struct burst_filter *filter = sieve->filter;
	if (filter->ends_burst) {
		put_counters(sieve, IN_COMPUTATION);
		return;
	}
	if (filter->computing && !filter->is_kept && filter->ticks > filter->start) {
		put_timed(sieve, OP_MARK, 0, filter->start);
		put_counters(sieve, IN_GAP);
	}
	for (struct burst_counter *it = filter->counters; it < filter->counters + filter->counter_count; it++) {
		if (!it->was_read[IN_GAP] && !it->was_read[IN_COMPUTATION])
			continue;
		uint64_t words[2];
		spool_put_wide(words, it->type, it->sums[IN_GAP] + it->sums[IN_COMPUTATION]);
		*it = (struct burst_counter){.type = it->type};
		keep(sieve, words, 2);
	}
}

static void take_value(struct sieve *sieve, const uint64_t *words)
{
	struct burst_filter *filter = sieve->filter;
	uint32_t type = spool_high(*words);
	uint64_t value = (uint64_t)spool_value(words);
	if (type == TYPE_COUNTER_SET)
		end_counter_set(sieve);
	if (type_is_counter(type))
		add_reading(filter, type, value);
	else if (type == TYPE_MPI_SEND_SIZE)
		filter->sent = value;
	else if (type == TYPE_MPI_RECEIVE_SIZE)
		filter->received = value;
	else if (is_wanted(filter, type))
		keep(sieve, words, spool_length(spool_operation(*words)));
}

/* A collective's communicator comes last, after its sizes. */
static void take_communicator(struct burst_filter *filter, uint64_t key)
{
	struct burst_frame *frame = top(filter);
	if (frame->activity != ACTIVITY_COLLECTIVE)
		return;
	if (key == SPOOL_WORLD) {
		filter->gap.activities[frame->activity].count--;
		filter->gap.activities[frame->activity = ACTIVITY_WORLD].count++;
	}
	filter->gap.activities[frame->activity].sent += filter->sent;
	filter->gap.activities[frame->activity].received += filter->received;
}

static void take_message(struct sieve *sieve, const uint64_t *words)
{
	struct spool_message end;
	memcpy(&end, words, sizeof end);
	if (!spool_argument(end.head))
		gap_add_message(&sieve->filter->gap, &end);
	sieve->out = message_tally_count(&sieve->filter->tally, &end, sieve->out);
}

static void take_untimed(struct sieve *sieve, const uint64_t *words)
{
	switch (spool_operation(*words)) {
	case OP_NOTE:
		take_note(sieve, spool_argument(*words));
		break;
	case OP_VALUE:
	case OP_WIDE_VALUE:
		take_value(sieve, words);
		break;
	case OP_COMMUNICATOR:
		take_communicator(sieve->filter, words[1]);
		break;
	case OP_BASE:
		sieve->filter->base = words[1];
		break;
	case OP_SEND:
	case OP_RECEIVE:
		take_message(sieve, words);
		break;
	case OP_UNCERTAIN:
		sieve->out = mempcpy(sieve->out, words, sizeof(struct spool_uncertain));
		break;
	default:
		break;
	}
}

static void finish(struct sieve *sieve, const struct replay_end *end)
{
	struct burst_filter *filter = sieve->filter;
	if (filter->in_use && end->unwind_ticks && end->unwind_depth < filter->depth) {
		advance(sieve, end->unwind_ticks < end->ticks ? end->unwind_ticks : end->ticks);
		leave(sieve, end->unwind_depth);
	}
	advance(sieve, end->ticks);
	bool may_run = filter->in_use, was_paused = filter->paused;
	close_row(sieve);
	/* The tools that read traces expect every task to run. */
	if (filter->needs_a_burst && may_run) {
		if (was_paused)
			put_timed(sieve, OP_RESUME, 0, filter->ticks);
		put_timed(sieve, OP_ENTER, 0, filter->ticks);
		put_timed(sieve, OP_LEAVE, 0,
		          filter->ticks + (uint64_t)(SHORTEST_STATE_NS * sieve->pass->ticks_per_ns) + 1);
	}
	sieve->out = message_tally_put(&filter->tally, sieve->out);
}

bool burst_filter_run(struct burst_filter *filter, struct burst_pass *pass, const uint64_t *words, size_t count,
                      uint64_t position, const struct replay_end *end)
{
	struct sieve sieve = {filter, pass, pass->words};
	const uint64_t *full = pass->words + BURST_OUTPUT_WORDS - MARGIN_WORDS;
	size_t done = filter->consumed - position;
	while (done < count && sieve.out < full) {
		unsigned operation = spool_operation(words[done]);
		if (!operation || operation >= OP_COUNT || done + spool_length(operation) > count)
			break;
		if (spool_is_timed(operation))
			take_timed(&sieve, words[done]);
		else
			take_untimed(&sieve, words + done);
		done += spool_length(operation);
	}

	bool has_more = sieve.out >= full;
	if (!has_more && end)
		finish(&sieve, end);
	pass->count = (size_t)(sieve.out - pass->words);
	filter->consumed = position + done;
	filter->produced += pass->count;
	return has_more;
}
