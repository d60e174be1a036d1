#include "analyzer/analyses/trace_profile.h"
#include "analyzer/analyses/devices.h"
#include "analyzer/model/untraced.h"
#include "analyzer/read/labels.h"
#include "profile/task.h"

/* A device as a whole: an extra row of the profile, which is busy when any of the device's queues is. */
struct profiled_device {
	struct profile_row *profile;
	uint32_t queues;
	uint64_t busy_until;
};

struct profiled_row {
	struct profile_row *profile;
	struct profiled_device *device; /* NULL for a thread */
	uint64_t idle_from;             /* the end of the row's state; UINT64_MAX once the profile knows of that end */
};

/* Runs while a task has a thread in the region. */
struct region_clock {
	uint32_t threads_inside;
	uint64_t changed, shown; /* when it last started or stopped, and what it showed then */
};

struct trace_profile {
	const struct trace *trace;
	struct profile *profile;
	struct untraced_reader *untraced;
	struct trace_profile_options options;
	struct region_clock *clocks; /* for each task; NULL without a region */
	struct profiled_row rows[];
};

static struct profiled_device *add_queue(struct model *model, struct profiled_device *device,
                                         const struct trace_row *row)
{
	if (!device->queues++) {
		g_autofree char *name = g_strdup_printf("%.*s, any queue", devices_name_length(row), row->name);
		device->profile = profile_row_new(&model->pool, trace_span(model->trace).from, name);
	}
	return device;
}

/* The time as the row's profile is told it. */
static inline uint64_t shown_time(const struct trace_profile *feed, uint32_t row, uint64_t time)
{
	if (G_LIKELY(!feed->clocks))
		return time;
	const struct region_clock *clock = &feed->clocks[feed->trace->rows[row].task];
	return clock->shown + (clock->threads_inside && time > clock->changed ? time - clock->changed : 0);
}

static inline bool is_inside(const struct trace_profile *feed, uint32_t row)
{
	return !feed->clocks || feed->clocks[feed->trace->rows[row].task].threads_inside;
}

/* Returns the row's profile, after making it Idle if its state ended before `time`. */
static inline struct profile_row *row_at(struct trace_profile *feed, uint32_t index, uint64_t time)
{
	struct profiled_row *row = &feed->rows[index];
	if (G_UNLIKELY(row->idle_from < time)) {
		profile_row_state(row->profile, shown_time(feed, index, row->idle_from), STATE_IDLE);
		row->idle_from = UINT64_MAX;
	}
	return row->profile;
}

static void cross_region(void *context, uint32_t index, uint64_t time, bool enters)
{
	struct trace_profile *feed = context;
	const struct trace_task *task = &feed->trace->tasks[feed->trace->rows[index].task];
	struct region_clock *clock = &feed->clocks[task - feed->trace->tasks];
	if (clock->threads_inside == !enters) {
		for (uint32_t row = task->first_row; row < task->first_row + task->rows; row++) {
			struct profiled_device *device = feed->rows[row].device;
			row_at(feed, row, time)->resuming = !enters;
			if (device && device->busy_until <= time)
				profile_row_state(device->profile, shown_time(feed, row, device->busy_until),
				                  STATE_IDLE);
		}
		*clock = (struct region_clock){clock->threads_inside, time, shown_time(feed, index, time)};
	}
	clock->threads_inside += enters ? 1 : -1U;
}

/* A reading covers the time before it. */
static bool counts_event(const struct trace_profile *feed, const struct trace_record *event)
{
	bool is_at_change = feed->clocks && feed->clocks[feed->trace->rows[event->row].task].changed == event->time;
	return is_inside(feed, event->row) != (is_at_change && type_is_counter(event->type));
}

static enum model_interest follow(void *feed, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	struct type_traits traits = type_traits(type);
	if (untraced_report_has(type))
		return FOLLOW_EVENTS;
	if (traits.role == ROLE_LINE ||
	    (traits.family == FAMILY_CALLERS && type != TYPE_CALLER && type != TYPE_CALLER_LINE))
		return FOLLOW_NOTHING;
	if (role_is_frame(traits.role))
		return FOLLOW_FRAMES;
	bool is_detail = traits.family == FAMILY_MPI || traits.family == FAMILY_CALLERS;
	return is_detail && ((struct trace_profile *)feed)->options.is_brief ? FOLLOW_NOTHING : FOLLOW_EVENTS;
}

static void enter(void *feed, const struct model_row *row, struct model_frame *frame)
{
	profile_row_enter(row_at(feed, row->index, frame->entered), shown_time(feed, row->index, frame->entered),
	                  frame->type, frame->value, frame->line);
}

static void leave(void *feed, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	profile_row_leave(row_at(feed, row->index, time), shown_time(feed, row->index, time), frame->type,
	                  frame->value);
}

static void take_event(void *feed, const struct model_row *row, const struct trace_record *event)
{
	struct profile_row *profile = row_at(feed, row->index, event->time);
	if (row->frames.too_deep)
		profile->incomplete = true;
	uint64_t time = shown_time(feed, row->index, event->time);
	const struct untraced_report *report;
	if (!counts_event(feed, event))
		return;
	if (!untraced_report_has(event->type)) {
		profile_row_value(profile, time, event->type, event->value);
	} else if ((report = untraced_take(((struct trace_profile *)feed)->untraced, row, event))) {
		struct untraced_report shown = *report;
		shown.time = time;
		profile_row_untraced(profile, &shown);
	}
}

static void take_message(void *feed, const struct model_row *row, const struct call_message *end, uint64_t time)
{
	if (is_inside(feed, row->index))
		profile_row_message(row_at(feed, row->index, time), end->bytes_sent, end->bytes_received);
}

static void take_state(void *context, const struct model_row *row, const struct state_track *next)
{
	struct trace_profile *feed = context;
	profile_row_state(row_at(feed, row->index, next->begin), shown_time(feed, row->index, next->begin),
	                  next->state);
	feed->rows[row->index].idle_from = next->end;

	struct profiled_device *device = feed->rows[row->index].device;
	if (!device || (next->state != STATE_RUNNING && next->state != STATE_MEMORY_TRANSFER))
		return;
	if (device->busy_until <= next->begin) {
		profile_row_state(device->profile, shown_time(feed, row->index, device->busy_until), STATE_IDLE);
		profile_row_state(device->profile, shown_time(feed, row->index, next->begin), STATE_RUNNING);
	}
	device->busy_until = MAX(device->busy_until, MAX(next->end, next->other_end));
}

static const char *label_type(void *labels, uint32_t type)
{
	return labels_type(labels, type);
}

static const char *label_value(void *labels, uint32_t type, int64_t value)
{
	return labels_value(labels, type, value);
}

static void add_task(struct trace_profile *feed, uint32_t index)
{
	const struct trace *trace = feed->trace;
	const struct trace_task *task = &trace->tasks[index];
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	for (uint32_t i = task->first_row; i < task->first_row + task->rows; i++) {
		g_ptr_array_add(rows, row_at(feed, i, trace_span(trace).to));
		feed->rows[i].profile->is_monitor = trace_row_is_monitor(&trace->rows[i]);

		struct profiled_device *device = feed->rows[i].device;
		if (device && device->queues > 1) {
			profile_row_state(device->profile, shown_time(feed, i, device->busy_until), STATE_IDLE);
			g_ptr_array_add(rows, device->profile);
			device->queues = 0; /* so that it is added once */
		}
	}
	for (guint i = 0; i < rows->len; i++)
		profile_row_end(rows->pdata[i], shown_time(feed, task->first_row, trace_span(trace).to));
	for (uint32_t i = task->first_row; feed->options.take_row && i < task->first_row + task->rows; i++)
		feed->options.take_row(feed->options.context, i, feed->rows[i].profile);
	profile_task_add(feed->profile, index, (struct profile_row **)rows->pdata, rows->len,
	                 &(struct profile_labels){label_type, label_value, .context = trace->labels});
}

static void finish(void *context)
{
	struct trace_profile *feed = context;
	const struct trace *trace = feed->trace;
	for (uint32_t task = 0; task < trace->task_count; task++)
		if (feed->rows[trace->tasks[task].first_row].profile)
			add_task(feed, task);
	for (guint i = 0; i < trace->damage->len; i++)
		profile_add_note(feed->profile, trace->damage->pdata[i]);
	for (guint i = 0; i < trace->notes->len; i++)
		if (!g_str_has_prefix(trace->notes->pdata[i], PARAVER_STACKED_NOTE))
			profile_add_note(feed->profile, trace->notes->pdata[i]);
}

const struct profile *trace_profile_attach(struct model *model)
{
	return trace_profile_attach_with(model, (struct trace_profile_options){0});
}

const struct profile *trace_profile_attach_with(struct model *model, struct trace_profile_options options)
{
	const struct trace *trace = model->trace;
	struct trace_profile *feed = model_alloc(model, sizeof *feed + trace->row_count * sizeof *feed->rows);
	*feed = (struct trace_profile){trace, .profile = options.sum ? options.sum : profile_new(&model->pool),
	                               .untraced = untraced_reader_new(model), .options = options};
	if (options.region) {
		feed->clocks = model_alloc(model, trace->task_count * sizeof *feed->clocks);
		for (uint32_t i = 0; i < trace->task_count; i++)
			feed->clocks[i] = (struct region_clock){.changed = UINT64_MAX, .shown = trace_span(trace).from};
		region_attach(options.region, model, cross_region, feed);
	}
	uint32_t device_count;
	const uint32_t *numbers = devices_number(model, &device_count);
	struct profiled_device *devices = model_alloc(model, (device_count + 1) * sizeof *devices);
	for (uint32_t i = 0; i < trace->row_count; i++) {
		const struct trace_row *row = &trace->rows[i];
		if (!record_filter_keeps(trace->filter, RECORD_STATE, i))
			continue;
		feed->rows[i] = (struct profiled_row){
			profile_row_new(&model->pool, trace_span(trace).from, row->device ? row->name : NULL),
			row->device ? add_queue(model, &devices[numbers[i]], row) : NULL, UINT64_MAX};
		feed->rows[i].profile->resuming = feed->rows[i].profile->has_gaps = options.region;
	}
	model_add_visitor(model, (struct model_visitor){feed, .needs_lines = true, .interest = follow, .enter = enter,
	                                                .leave = leave, .event = take_event, .state = take_state,
	                                                .call_message = options.is_brief ? NULL : take_message,
	                                                .finish = finish});
	return feed->profile;
}
