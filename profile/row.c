#include "profile/row.h"

#include <string.h>
#include <sys/param.h>

enum { MAX_FUNCTIONS = 1 << 16, MAX_COUNTERS = 1 << 16, MAX_PATHS = 1 << 13, MAX_PATH_DEPTH = 64, MAX_DEPTH = 1 << 18 };

/* How far down the stack an exit looks for its entry. */
enum { MAX_CROSSED_FRAMES = 64 };

struct profile_row *profile_row_new(const struct allocator *allocator, uint64_t start, const char *device)
{
	return profile_row_copy(
		&(struct profile_row){.allocator = allocator,
	                              .now = start,
	                              .start = start,
	                              .interval_function = NO_ITEM,
	                              .functions = MAP_WITH(allocator, struct row_function, MAX_FUNCTIONS),
	                              .paths = MAP_WITH(allocator, struct row_path, MAX_PATHS),
	                              .counters = MAP_WITH(allocator, struct row_counter, MAX_COUNTERS),
	                              .sites = MAP_WITH(allocator, struct row_site, MAX_FUNCTIONS),
	                              .samples = samples_empty(allocator),
	                              .accesses = accesses_empty(allocator),
	                              .device = (char *)device});
}

void profile_row_free(struct profile_row *row)
{
	if (!row)
		return;
	map_clear(&row->functions);
	map_clear(&row->paths);
	map_clear(&row->counters);
	map_clear(&row->sites);
	map_clear(&row->samples.callers);
	map_clear(&row->samples.places);
	map_clear(&row->accesses.sums);
	allocator_free(row->allocator, row->frames.items);
	allocator_free(row->allocator, row->device);
	allocator_free(row->allocator, row);
}

struct profile_row *profile_row_copy(const struct profile_row *row)
{
	struct profile_row *copy = allocator_copy(row->allocator, row, sizeof *row);
	if (!copy)
		return NULL;
	copy->frames.items =
		allocator_copy(row->allocator, row->frames.items, row->frames.capacity * sizeof *row->frames.items);
	copy->device = allocator_copy(row->allocator, row->device, row->device ? strlen(row->device) + 1 : 0);
	bool whole = map_unshare(&copy->functions);
	whole &= map_unshare(&copy->paths);
	whole &= map_unshare(&copy->counters);
	whole &= map_unshare(&copy->sites);
	whole &= map_unshare(&copy->samples.callers);
	whole &= map_unshare(&copy->samples.places);
	whole &= map_unshare(&copy->accesses.sums);
	if (whole && !copy->frames.items == !row->frames.items && !copy->device == !row->device)
		return copy;
	profile_row_free(copy);
	return NULL;
}

static struct row_function *function_at(const struct profile_row *row, uint32_t index)
{
	return (struct row_function *)row->functions.items + index;
}

static struct row_path *path_at(const struct profile_row *row, uint32_t index)
{
	return (struct row_path *)row->paths.items + index;
}

/* NULL if no frame is open. */
static struct profile_frame *top_frame(const struct profile_row *row)
{
	return row->frames.count ? &row->frames.items[row->frames.count - 1] : NULL;
}

/* A function, its OpenMP regions and a user region may all have one label, so their lines are part of the key. */
static struct row_function *find_function(struct profile_row *row, enum type_role role, uint32_t type, int64_t value,
                                          int64_t line)
{
	uint64_t major = type | (role >= ROLE_CALL ? 0 : (uint64_t)line << 32);
	struct row_function *function = map_find(&row->functions, major, (uint64_t)value);
	if (!function && (function = map_add(&row->functions, major, (uint64_t)value))) {
		function->kind = role >= ROLE_CALL ? KIND_OTHER_CALL : (enum entry_kind)(role - ROLE_FUNCTION);
		function->line = line;
		row->was_in_team |= role == ROLE_PARALLEL;
	}
	row->incomplete |= !function;
	return function;
}

/* The stack must have room. */
static void push(struct profile_row *row, uint32_t type, uint32_t function, unsigned calls)
{
	size_t depth = row->frames.count;
	uint32_t parent = depth ? row->frames.items[depth - 1].path : NO_ITEM;
	bool extends = !depth || (row->frames.items[depth - 1].owns_path && depth < MAX_PATH_DEPTH);
	struct row_path *path = extends ? map_get(&row->paths, parent, function) : NULL;
	if (path)
		path->calls += calls;
	else
		row->paths_folded = true;

	function_at(row, function)->sums.calls += calls;
	function_at(row, function)->open++;
	row->frames.items[row->frames.count++] = (struct profile_frame){
		row->now, type, function, path ? (uint32_t)(path - path_at(row, 0)) : parent, path, 0};
}

static void pop(struct profile_row *row)
{
	const struct profile_frame *frame = &row->frames.items[--row->frames.count];
	struct row_function *function = function_at(row, frame->function);
	if (!--function->open)
		function->sums.inclusive += row->now - frame->entered;
	if (frame->owns_path)
		path_at(row, frame->path)->inclusive += row->now - frame->entered;
}

static void enter(struct profile_row *row, enum type_role role, uint32_t type, int64_t value, int64_t line)
{
	struct row_function *function = find_function(row, role, type, value, line);
	row->joined = 0;
	if (function && !row->lost_depth && row->frames.count < MAX_DEPTH &&
	    ARRAY_RESERVE(row->allocator, row->frames, row->frames.count + 1)) {
		push(row, type, (uint32_t)(function - function_at(row, 0)), !row->resuming);
	} else {
		row->incomplete = true;
		row->lost_depth++;
	}
}

/* Frames of different types may overlap. Those above the frame that ends are reopened as children of its parent. */
static void leave(struct profile_row *row, uint32_t type)
{
	if (row->lost_depth) {
		row->lost_depth--;
		return;
	}
	size_t depth = row->frames.count, found = depth;
	while (found && row->frames.items[found - 1].type != type && depth - found < MAX_CROSSED_FRAMES)
		found--;
	if (!found || row->frames.items[found - 1].type != type)
		return;
	while (row->frames.count >= found)
		pop(row);
	for (size_t i = found; i < depth; i++)
		push(row, row->frames.items[i].type, row->frames.items[i].function, 0);
}

static inline bool is_polling(const struct profile_row *row)
{
	return (row->state == STATE_WAIT || row->state == STATE_PROBE) && !row->device &&
	       (!row->frames.count || function_at(row, top_frame(row)->function)->kind != KIND_MPI);
}

static void charge_top(struct profile_row *row, uint64_t elapsed)
{
	const struct profile_frame *top = top_frame(row);
	struct row_function *function = function_at(row, top->function);
	row->interval_function = top->function;
	if (function->kind <= KIND_TASK && (row->state == STATE_SYNCHRONIZATION || row->state == STATE_SCHEDULING)) {
		function->sums.waiting += elapsed;
		return;
	}
	function->sums.exclusive += elapsed;
	if (top->site)
		((struct row_site *)row->sites.items)[top->site - 1].time += elapsed;
	uint64_t in_mpi = function->kind == KIND_MPI ? elapsed : 0;
	row->in_mpi += in_mpi;
	if (top->path == NO_ITEM)
		return;
	struct row_path *path = path_at(row, top->path);
	path->exclusive += elapsed;
	path->useful += row->state == STATE_RUNNING ? elapsed : 0;
	path->in_mpi += in_mpi;
}

/* Polls that find nothing are only a state between calls, which is given a frame here. False if there is no room. */
static __attribute__((noinline)) bool charge_polling(struct profile_row *row, uint64_t elapsed)
{
	struct row_function *loop = find_function(row, ROLE_MPI_CALL, POLLING_LOOP_TYPE, 0, 0);
	if (!loop || !ARRAY_RESERVE(row->allocator, row->frames, row->frames.count + 1))
		return false;
	push(row, POLLING_LOOP_TYPE, (uint32_t)(loop - function_at(row, 0)), row->now - elapsed == row->state_since);
	top_frame(row)->entered -= elapsed;
	charge_top(row, elapsed);
	pop(row);
	return true;
}

struct row_progress profile_row_progress(const struct profile_row *row)
{
	return (struct row_progress){row->now - row->start - row->state_times[STATE_DISABLED],
	                             row->state_times[STATE_RUNNING], row->in_mpi};
}

static inline void advance(struct profile_row *row, uint64_t time)
{
	if (time <= row->now)
		return;
	uint64_t elapsed = time - row->now;
	row->now = time;
	row->events++;
	row->had_frame_event = false;
	row->state_times[row->state] += elapsed;
	row->interval_function = NO_ITEM;
	row->was_paused = row->state == STATE_DISABLED;
	if (row->device && (row->frames.count || row->state == STATE_RUNNING || row->state == STATE_MEMORY_TRANSFER))
		row->busy_time += elapsed;
	if (row->flushing)
		row->flush_time += elapsed;
	else if (row->was_paused || (is_polling(row) && charge_polling(row, elapsed)))
		return;
	else if (row->frames.count)
		charge_top(row, elapsed);
	else
		row->unframed += elapsed;
}

void profile_row_state(struct profile_row *row, uint64_t time, uint32_t state)
{
	advance(row, time);
	row->state_since = state == row->state ? row->state_since : row->now;
	row->state = state < ROW_STATES ? state : STATE_OTHERS;
}

static void add_bytes(struct profile_row *row, enum type_role role, uint64_t bytes)
{
	struct row_function *function = top_frame(row) ? function_at(row, top_frame(row)->function) : NULL;
	if (!function || function->kind < KIND_MPI)
		return;
	function->sums.sent += role == ROLE_BYTES_SENT ? bytes : 0;
	function->sums.received += role == ROLE_BYTES_RECEIVED ? bytes : 0;
	function->sums.bytes += bytes;
}

void profile_row_message(struct profile_row *row, uint64_t sent, uint64_t received)
{
	add_bytes(row, ROLE_BYTES_SENT, sent);
	add_bytes(row, ROLE_BYTES_RECEIVED, received);
}

static void count(struct profile_row *row, uint32_t function, uint32_t type, uint64_t increase, uint64_t paired)
{
	struct row_counter *counter = map_get(&row->counters, function, type);
	if (counter) {
		counter->sum += increase;
		counter->paired += paired;
	}
	row->incomplete |= !counter;
}

static void add_reading(struct profile_row *row, uint32_t type, uint64_t increase, uint64_t paired)
{
	if (!row->was_paused)
		count(row, NO_ITEM, type, increase, paired);
	if (row->interval_function != NO_ITEM)
		count(row, row->interval_function, type, increase, paired);
}

static void take_reading(struct profile_row *row, uint32_t type, uint64_t increase)
{
	if (!counter_pair_take(&row->pair, row->now, type, increase)) {
		add_reading(row, type, increase, 0);
		return;
	}
	add_reading(row, TYPE_INSTRUCTIONS, type == TYPE_INSTRUCTIONS ? increase : 0, row->pair.instructions);
	add_reading(row, TYPE_CYCLES, type == TYPE_CYCLES ? increase : 0, row->pair.cycles);
}

static void take_call_site(struct profile_row *row, int64_t line)
{
	struct profile_frame *call = top_frame(row);
	if (!call || call->site || !row->caller || function_at(row, call->function)->kind != KIND_MPI)
		return;
	struct row_site *site = map_get(&row->sites, call->function | (uint64_t)line << 32, (uint64_t)row->caller);
	if (site) {
		site->calls++;
		call->site = (uint32_t)(site - (struct row_site *)row->sites.items) + 1;
	}
	row->incomplete |= !site;
}

/* Takes up to `time` from the top one of `depth` frames, and returns what it got: an estimate may run ahead. */
static uint64_t take_time(struct profile_row *row, size_t depth, uint64_t time)
{
	const struct profile_frame *frame = depth ? &row->frames.items[depth - 1] : NULL;
	uint64_t *own = frame ? &function_at(row, frame->function)->sums.exclusive : &row->unframed;
	struct row_path *path = frame && frame->path != NO_ITEM ? path_at(row, frame->path) : NULL;
	time = MIN(time, path ? MIN(*own, path->exclusive) : *own);
	*own -= time;
	if (path)
		path->exclusive -= time;
	return time;
}

/* Closes the frames above `depth`, as if the top one had run for `time` of what the frame beneath them has had. */
static void pop_estimated(struct profile_row *row, size_t depth, uint64_t time)
{
	const struct profile_frame *top = top_frame(row);
	struct row_path *path = top->path != NO_ITEM ? path_at(row, top->path) : NULL;
	uint64_t due = time + (top->owns_path && path ? path->owed : 0);
	time = take_time(row, depth, due);
	function_at(row, top->function)->sums.exclusive += time;
	if (path) {
		path->exclusive += time;
		path->owed = top->owns_path ? due - time : path->owed;
	}
	while (row->frames.count > depth) {
		top_frame(row)->entered -= time;
		pop(row);
	}
}

void profile_row_untraced(struct profile_row *row, const struct untraced_report *report)
{
	advance(row, report->time);
	size_t depth = row->frames.count;
	bool has_time = (report->own_ns || report->callee_ns) && !row->lost_depth &&
	                ARRAY_RESERVE(row->allocator, row->frames, depth + report->count);
	struct row_function *function = NULL;
	for (const struct untraced_function *each = report->functions; each < report->functions + report->count;
	     each++) {
		if (!(function = find_function(row, ROLE_FUNCTION, each->type, each->value, each->line)) || !has_time)
			continue;
		function->sums.inclusive += function->open ? 0 : report->callee_ns;
		push(row, each->type, (uint32_t)(function - function_at(row, 0)), 0);
	}
	if (function) {
		function->sums.untraced_calls += report->calls;
		function->sums.estimated_calls += report->has_times ? report->calls : 0;
	}
	if (row->frames.count > depth)
		pop_estimated(row, depth, report->own_ns);
}

void profile_row_value(struct profile_row *row, uint64_t time, uint32_t type, int64_t value)
{
	uint64_t amount = value > 0 ? (uint64_t)value : 0;
	enum type_role role = type_role(type);

	advance(row, time);
	if (role_is_counter(role)) {
		take_reading(row, type, amount);
	} else if (role == ROLE_STATISTIC) {
		count(row, NO_ITEM, type, amount, 0);
	} else if (role >= ROLE_BYTES && role <= ROLE_BYTES_RECEIVED) {
		add_bytes(row, role, amount);
	} else if (type == TYPE_CALLER) {
		row->caller = value;
	} else if (type == TYPE_CALLER_LINE) {
		take_call_site(row, value);
	} else if (type - TYPE_SAMPLE <= TYPE_SAMPLE_LINE - TYPE_SAMPLE) {
		samples_take(&row->samples, type, value, samples_count_in(row->state, row->was_in_team));
	} else if (type_is_of_address_sample(type)) {
		accesses_take(&row->accesses, time, type, value);
	} else if (type == TYPE_RUNTIME_WORKER) {
		row->was_in_team = row->runs_tasks = true;
	} else if (type == TYPE_RESUMED_FRAMES) {
		row->resuming = value;
	} else if (untraced_report_has(type)) {
		if (untraced_report_take(&row->untraced, time, type, value))
			profile_row_untraced(row, &row->untraced);
	} else if (type == TYPE_COUNTER_SET) {
		row->has_several_sets |= value > 1;
		counter_pair_take(&row->pair, row->now, type, 0);
	}
}

/* Other calls and constructs stay off the stack: an entry takes its time from the sum, and the exit adds its own. */
static __attribute__((noinline)) void cross_other_call(struct profile_row *row, uint32_t type, int64_t value,
                                                       int64_t line, bool enters)
{
	struct row_function *call =
		type_role(type) >= ROLE_CALL ? find_function(row, ROLE_CALL, type, value, line) : NULL;
	if (call && enters) {
		call->sums.calls += !row->resuming;
		call->sums.exclusive -= call->open++ ? 0 : row->now;
	} else if (call && call->open && !--call->open) {
		call->sums.exclusive += row->now;
	}
	row->flushing = type == TYPE_FLUSH ? enters : row->flushing;
}

/* Moves to the time of a frame's entry or exit. Returns whether frames of this role go on the stack. */
static inline bool reach_frame_event(struct profile_row *row, uint64_t time, enum type_role role)
{
	advance(row, time);
	if (role < ROLE_FUNCTION || role > ROLE_MPI_CALL)
		return role == ROLE_DEVICE_CALL || (role_is_device_work(role) && row->device);

	/* advance() counts one event for each instant, but a coarse clock gives several events the same time. */
	row->events += row->had_frame_event;
	row->had_frame_event = true;
	return true;
}

void profile_row_enter(struct profile_row *row, uint64_t time, uint32_t type, int64_t value, int64_t line)
{
	enum type_role role = type_role(type);
	/* An OpenCL command that runs a kernel is left out: the kernel has a frame of its own. */
	if (!reach_frame_event(row, time, role))
		cross_other_call(row, type, value, line, true);
	else if (type != TYPE_OPENCL_COMMAND || value < OPENCL_ND_RANGE_KERNEL || value > OPENCL_NATIVE_KERNEL)
		enter(row, role, type, value, line);
	if (type == TYPE_MPI_OTHER && value == MPI_VALUE_FINALIZE)
		row->finalizing = profile_row_progress(row);
}

void profile_row_leave(struct profile_row *row, uint64_t time, uint32_t type, int64_t value)
{
	if (!reach_frame_event(row, time, type_role(type))) {
		cross_other_call(row, type, value, 0, false);
		if (type == TYPE_OMP_PARALLEL && row->joined)
			function_at(row, row->joined - 1)->joining += row->now - row->join_start;
		row->joined = type == TYPE_OMP_PARALLEL ? 0 : row->joined;
		return;
	}
	if (type_role(type) == ROLE_PARALLEL && top_frame(row) && top_frame(row)->type == type) {
		row->joined = top_frame(row)->function + 1;
		row->join_start = row->now;
	}
	if (type == TYPE_OPENCL_COMMAND)
		leave(row, TYPE_OPENCL_KERNEL);
	/* Profile mode gives no value for the end of an MPI call. */
	if (type == TYPE_MPI_OTHER && top_frame(row) && top_frame(row)->type == type &&
	    function_at(row, top_frame(row)->function)->key.minor == MPI_VALUE_INIT && !row->finalizing.recorded)
		row->started = profile_row_progress(row);
	leave(row, type);
}

void profile_row_end(struct profile_row *row, uint64_t time)
{
	advance(row, time);
	samples_end(&row->samples);
	accesses_end(&row->accesses);
	row->incomplete |= row->accesses.were_lost;
	while (row->frames.count)
		pop(row);
	MAP_EACH (struct row_function, call, &row->functions)
		call->sums.exclusive += call->open ? row->now : 0;
}
