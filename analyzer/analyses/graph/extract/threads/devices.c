#include "analyzer/analyses/graph/extract/threads/devices.h"

/* A command that is enqueued behind so many has no need to wait for its call. */
enum { MAX_LAUNCHES = 1 << 14 };

struct awaited_launch {
	uint64_t starts;
	uint32_t point;
};

struct device_launches {
	ARRAY(struct awaited_launch) heap;
};

#define LAUNCH_LESS(a, b) ((a).starts < (b).starts)

void devices_start(struct devices *devices, struct builder *builder)
{
	*devices = (struct devices){
		builder, model_alloc(builder->model, builder->trace->row_count * sizeof *devices->launches),
		model_alloc(builder->model, builder->trace->task_count * sizeof *devices->last_end)};
}

void devices_launch(struct devices *devices, const struct trace_record *record)
{
	struct builder *builder = devices->builder;
	struct device_launches *launches = &devices->launches[record->message->receiver];
	if (launches->heap.count == MAX_LAUNCHES)
		return;
	builder_advance(builder, &builder->rows[record->row], record->time);
	struct awaited_launch launch = {record->message->physical_receive,
	                                builder_mark(builder, &builder->rows[record->row], 0)};
	ARRAY_RESERVE(&builder->model->pool, launches->heap, launches->heap.count + 1);
	HEAP_PUSH(launches->heap, launch, LAUNCH_LESS);
}

void devices_begin_command(struct devices *devices, struct built_row *row)
{
	struct device_launches *launches = &devices->launches[row->index];
	while (launches->heap.count && launches->heap.items->starts <= row->now) {
		builder_depend(devices->builder, row, launches->heap.items->point, WAIT_HOST);
		builder_release(devices->builder, launches->heap.items->point);
		HEAP_POP(launches->heap, LAUNCH_LESS);
	}
	builder_end_wait(devices->builder, row, row->slack.place);
}

void devices_end_command(struct devices *devices, struct built_row *row)
{
	uint32_t end = builder_open(devices->builder, row, 0);
	builder_arrive(devices->builder, row, end, 0);
	builder_replace(devices->builder, &devices->last_end[row->task], end);
}

void devices_leave_call(struct devices *devices, struct built_row *row)
{
	struct builder *builder = devices->builder;
	uint32_t end = devices->last_end[row->task];
	builder_flush(builder, row);
	/* A copy may be asynchronous, and a call that frees memory may not be. */
	if (row->wait_state == STATE_SYNCHRONIZATION || builder_explains(builder, row, builder_time(builder, end), 0) ||
	    (row->wait_state == STATE_MEMORY_TRANSFER && builder_time(builder, end) >= row->written + EVIDENT_WAIT_NS))
		builder_depend(builder, row, end, WAIT_DEVICE);
	builder_end_wait(builder, row, row->place);
}
