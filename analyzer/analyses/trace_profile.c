#include "analyzer/analyses/trace_profile.h"

#include <string.h>

#include "analyzer/model/state_track.h"
#include "events/types.h"

/* Bytes that belong to the MPI call in progress at `time`. A message's record comes at its send, long before the call
 * that receives it, and may come just before or after the entry of the call that sends it. */
struct transfer {
	uint64_t time, sent, received;
};

struct profiled_row {
	struct profile_row *profile;
	struct state_track track;
	bool in_state;
	uint64_t mpi_entry;
	struct transfer *transfers; /* a heap, the earliest first */
	size_t transfer_count, transfer_capacity;
};

/* Beyond so many messages on their way to one row, the latest are added together. */
enum { MAX_TRANSFERS = 1 << 18 };

/* A device with several rows, which is busy when any of them is. */
struct profiled_device {
	struct profile_row *profile;
	uint32_t task, rows;
	uint64_t busy_until;
};

struct trace_profile {
	const struct trace *trace;
	struct profiled_row *rows;
	GHashTable *devices; /* by task and name */
	struct profiled_device **device_of_row;
};

static struct profile_row *new_row(const struct trace *trace, const char *device)
{
	struct profile_row *row = profile_row_new(NULL, trace_span(trace).from, device);
	if (!row)
		g_error("out of memory");
	return row;
}

static void free_device(void *data)
{
	struct profiled_device *device = data;
	profile_row_free(device->profile);
	g_free(device);
}

/* A row's name is its device's, a dot, and the queue's or stream's. */
static struct profiled_device *find_device(struct trace_profile *feed, const struct trace_row *row)
{
	int length = (int)strcspn(row->name, ".");
	char *key = g_strdup_printf("%u %.*s", row->task, length, row->name);
	struct profiled_device *device = g_hash_table_lookup(feed->devices, key);
	if (!device) {
		g_autofree char *name = g_strdup_printf("%.*s, any queue", length, row->name);
		device = g_new(struct profiled_device, 1);
		*device = (struct profiled_device){.profile = new_row(feed->trace, name), .task = row->task};
		g_hash_table_insert(feed->devices, g_strdup(key), device);
	}
	g_free(key);
	device->rows++;
	return device;
}

struct trace_profile *trace_profile_new(const struct trace *trace)
{
	struct trace_profile *feed = g_new(struct trace_profile, 1);
	*feed = (struct trace_profile){trace, g_new0(struct profiled_row, trace->row_count),
	                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_device),
	                               g_new0(struct profiled_device *, trace->row_count)};
	for (uint32_t i = 0; i < trace->row_count; i++) {
		const struct trace_row *row = &trace->rows[i];
		feed->rows[i].profile = new_row(trace, row->device ? row->name : NULL);
		feed->device_of_row[i] = row->device ? find_device(feed, row) : NULL;
	}
	return feed;
}

void trace_profile_free(struct trace_profile *feed)
{
	for (uint32_t i = 0; i < feed->trace->row_count; i++) {
		profile_row_free(feed->rows[i].profile);
		g_free(feed->rows[i].transfers);
	}
	g_hash_table_unref(feed->devices);
	g_free(feed->device_of_row);
	g_free(feed->rows);
	g_free(feed);
}

static void expect_transfer(struct profiled_row *row, struct transfer transfer)
{
	if (row->transfer_count == MAX_TRANSFERS) {
		row->transfers[MAX_TRANSFERS - 1].sent += transfer.sent;
		row->transfers[MAX_TRANSFERS - 1].received += transfer.received;
		return;
	}
	if (row->transfer_count == row->transfer_capacity) {
		row->transfer_capacity = 2 * row->transfer_capacity + 4;
		row->transfers = g_renew(struct transfer, row->transfers, row->transfer_capacity);
	}
	size_t place = row->transfer_count++;
	for (; place && row->transfers[(place - 1) / 2].time > transfer.time; place = (place - 1) / 2)
		row->transfers[place] = row->transfers[(place - 1) / 2];
	row->transfers[place] = transfer;
}

static struct transfer take_transfer(struct profiled_row *row)
{
	struct transfer *heap = row->transfers, earliest = heap[0], last = heap[--row->transfer_count];
	size_t place = 0;
	for (size_t child; (child = 2 * place + 1) < row->transfer_count; place = child) {
		child += child + 1 < row->transfer_count && heap[child + 1].time < heap[child].time;
		if (heap[child].time >= last.time)
			break;
		heap[place] = heap[child];
	}
	heap[place] = last;
	return earliest;
}

static void leave_mpi(struct profiled_row *row, uint64_t time)
{
	while (row->transfer_count && row->transfers[0].time <= time) {
		struct transfer transfer = take_transfer(row);
		if (transfer.time >= row->mpi_entry)
			profile_row_message(row->profile, transfer.sent, transfer.received);
	}
}

static void add_message(struct trace_profile *feed, const struct trace_record *record)
{
	const struct trace_message *message = record->message;
	if (feed->device_of_row[record->row] || feed->device_of_row[message->receiver] || message->size <= 0)
		return;
	/* One call may end and the next begin at the time of the send. The one that begins is the sender. */
	uint64_t sent = record->time + (message->physical_send > record->time);
	expect_transfer(&feed->rows[record->row], (struct transfer){.time = sent, .sent = (uint64_t)message->size});
	expect_transfer(&feed->rows[message->receiver],
	                (struct transfer){.time = message->physical_receive, .received = (uint64_t)message->size});
}

static void end_state_before(struct profiled_row *row, uint64_t time)
{
	if (row->in_state && row->track.end < time) {
		profile_row_state(row->profile, row->track.end, STATE_IDLE);
		row->in_state = false;
	}
}

static void occupy_device(struct profiled_device *device, const struct trace_record *record)
{
	if (record->state != STATE_RUNNING && record->state != STATE_MEMORY_TRANSFER)
		return;
	if (device->busy_until <= record->time) {
		profile_row_state(device->profile, device->busy_until, STATE_IDLE);
		profile_row_state(device->profile, record->time, STATE_RUNNING);
	}
	device->busy_until = MAX(device->busy_until, record->end);
}

void trace_profile_add(void *context, const struct trace_record *records, size_t count)
{
	struct trace_profile *feed = context;
	for (const struct trace_record *record = records; record < records + count; record++) {
		struct profiled_row *row = &feed->rows[record->row];

		end_state_before(row, record->time);

		if (record->kind == RECORD_EVENT) {
			if (type_is_mpi_call(record->type) && record->value)
				row->mpi_entry = record->time;
			else if (type_is_mpi_call(record->type))
				leave_mpi(row, record->time);
			profile_row_event(row->profile, record->time, record->type, record->value);
		} else if (record->kind == RECORD_MESSAGE) {
			add_message(feed, record);
		} else if (record->end > record->time) {
			state_track_begin(&row->track, record);
			row->in_state = true;
			profile_row_state(row->profile, record->time, record->state);
			if (feed->device_of_row[record->row])
				occupy_device(feed->device_of_row[record->row], record);
		}
	}
}

static const char *label_type(void *labels, uint32_t type)
{
	return labels_type(labels, type);
}

static const char *label_value(void *labels, uint32_t type, int64_t value)
{
	return labels_value(labels, type, value);
}

static void add_task(struct trace_profile *feed, uint32_t index, struct profile *profile)
{
	const struct trace *trace = feed->trace;
	const struct trace_task *task = &trace->tasks[index];
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	for (uint32_t i = task->first_row; i < task->first_row + task->rows; i++) {
		end_state_before(&feed->rows[i], trace_span(trace).to);
		if (trace_row_is_monitor(&trace->rows[i]))
			profile_row_monitors(feed->rows[i].profile);
		g_ptr_array_add(rows, feed->rows[i].profile);

		struct profiled_device *device = feed->device_of_row[i];
		if (device && device->rows > 1) {
			profile_row_state(device->profile, device->busy_until, STATE_IDLE);
			g_ptr_array_add(rows, device->profile);
			device->rows = 0;
		}
	}
	for (guint i = 0; i < rows->len; i++)
		profile_row_end(rows->pdata[i], trace_span(trace).to);
	profile_add_task(profile, index, (struct profile_row **)rows->pdata, rows->len,
	                 &(struct profile_labels){label_type, label_value, trace->labels});
}

struct profile *trace_profile_finish(struct trace_profile *feed)
{
	const struct trace *trace = feed->trace;
	struct profile *profile = profile_new(NULL);
	if (!profile)
		g_error("out of memory");
	for (uint32_t task = 0; task < trace->task_count; task++)
		add_task(feed, task, profile);

	for (guint i = 0; i < trace->damage->len; i++)
		profile_add_note(profile, trace->damage->pdata[i]);
	for (guint i = 0; i < trace->notes->len; i++)
		profile_add_note(profile, trace->notes->pdata[i]);
	trace_profile_free(feed);
	return profile;
}
