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

struct trace_profile {
	const struct trace *trace;
	struct profile *profile;
	struct untraced_reader *untraced;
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

/* Returns the row's profile, after making it Idle if its state ended before `time`. */
static inline struct profile_row *row_at(struct trace_profile *feed, uint32_t index, uint64_t time)
{
	struct profiled_row *row = &feed->rows[index];
	if (G_UNLIKELY(row->idle_from < time)) {
		profile_row_state(row->profile, row->idle_from, STATE_IDLE);
		row->idle_from = UINT64_MAX;
	}
	return row->profile;
}

static enum model_interest follow(G_GNUC_UNUSED void *feed, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	struct type_traits traits = type_traits(type);
	if (untraced_report_has(type))
		return FOLLOW_EVENTS;
	if (traits.role == ROLE_LINE ||
	    (traits.family == FAMILY_CALLERS && type != TYPE_CALLER && type != TYPE_CALLER_LINE))
		return FOLLOW_NOTHING;
	return role_is_frame(traits.role) ? FOLLOW_FRAMES : FOLLOW_EVENTS;
}

static void enter(void *feed, const struct model_row *row, struct model_frame *frame)
{
	profile_row_enter(row_at(feed, row->index, frame->entered), frame->entered, frame->type, frame->value,
	                  frame->line);
}

static void leave(void *feed, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	profile_row_leave(row_at(feed, row->index, time), time, frame->type, frame->value);
}

static void take_event(void *feed, const struct model_row *row, const struct trace_record *event)
{
	struct profile_row *profile = row_at(feed, row->index, event->time);
	if (row->frames.too_deep)
		profile->incomplete = true;
	const struct untraced_report *report;
	if (!untraced_report_has(event->type))
		profile_row_value(profile, event->time, event->type, event->value);
	else if ((report = untraced_take(((struct trace_profile *)feed)->untraced, row, event)))
		profile_row_untraced(profile, report);
}

static void take_message(void *feed, const struct model_row *row, const struct call_message *end, uint64_t time)
{
	profile_row_message(row_at(feed, row->index, time), end->bytes_sent, end->bytes_received);
}

static void take_state(void *context, const struct model_row *row, const struct state_track *next)
{
	struct trace_profile *feed = context;
	profile_row_state(row_at(feed, row->index, next->begin), next->begin, next->state);
	feed->rows[row->index].idle_from = next->end;

	struct profiled_device *device = feed->rows[row->index].device;
	if (!device || (next->state != STATE_RUNNING && next->state != STATE_MEMORY_TRANSFER))
		return;
	if (device->busy_until <= next->begin) {
		profile_row_state(device->profile, device->busy_until, STATE_IDLE);
		profile_row_state(device->profile, next->begin, STATE_RUNNING);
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
			profile_row_state(device->profile, device->busy_until, STATE_IDLE);
			g_ptr_array_add(rows, device->profile);
			device->queues = 0; /* so that it is added once */
		}
	}
	for (guint i = 0; i < rows->len; i++)
		profile_row_end(rows->pdata[i], trace_span(trace).to);
	profile_task_add(feed->profile, index, (struct profile_row **)rows->pdata, rows->len,
	                 &(struct profile_labels){label_type, label_value, .context = trace->labels});
}

static void finish(void *context)
{
	struct trace_profile *feed = context;
	const struct trace *trace = feed->trace;
	for (uint32_t task = 0; task < trace->task_count; task++)
		add_task(feed, task);
	for (guint i = 0; i < trace->damage->len; i++)
		profile_add_note(feed->profile, trace->damage->pdata[i]);
	for (guint i = 0; i < trace->notes->len; i++)
		profile_add_note(feed->profile, trace->notes->pdata[i]);
}

const struct profile *trace_profile_attach(struct model *model)
{
	const struct trace *trace = model->trace;
	struct trace_profile *feed = model_alloc(model, sizeof *feed + trace->row_count * sizeof *feed->rows);
	*feed = (struct trace_profile){trace, .profile = profile_new(&model->pool),
	                               .untraced = untraced_reader_new(model)};
	uint32_t device_count;
	const uint32_t *numbers = devices_number(model, &device_count);
	struct profiled_device *devices = model_alloc(model, (device_count + 1) * sizeof *devices);
	for (uint32_t i = 0; i < trace->row_count; i++) {
		const struct trace_row *row = &trace->rows[i];
		feed->rows[i] = (struct profiled_row){
			profile_row_new(&model->pool, trace_span(trace).from, row->device ? row->name : NULL),
			row->device ? add_queue(model, &devices[numbers[i]], row) : NULL, UINT64_MAX};
	}
	model_add_visitor(model, (struct model_visitor){feed, .needs_lines = true, .interest = follow, .enter = enter,
	                                                .leave = leave, .event = take_event, .state = take_state,
	                                                .call_message = take_message, .finish = finish});
	return feed->profile;
}
