/* Every number is a varint. Times count from the checkpoint's, and a cpu from the previous row's, so that they are short
 * and rows look alike to a compressor. */
#include "analyzer/model/checkpoint.h"

#include "base/varint.h"

enum { ROW_NUMBERS = 13, FRAME_NUMBERS = 3 };

/* The model keeps a communicator with its call. */
enum model_interest checkpoint_interest(G_GNUC_UNUSED void *context, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	enum type_nesting nesting = type_traits(type).nesting;
	bool lasts = nesting != NESTING_AMOUNT && nesting != NESTING_INSTANT && type != TYPE_MPI_COMMUNICATOR;
	return lasts ? FOLLOW_FRAMES : FOLLOW_NOTHING;
}

static char *put_difference(char *out, uint64_t number, uint64_t base)
{
	return varint_put(out, varint_fold(number - base));
}

static uint64_t take_difference(struct varints *numbers, uint64_t base)
{
	return base + varint_unfold(varint_take(numbers));
}

/* A frame has often been entered when the state began, or with the frame around it. Those two cases take one byte. */
static char *put_entry(char *out, uint64_t entered, uint64_t state_begin, uint64_t around)
{
	return varint_put(out, entered == around ? 0 : entered == state_begin ? 1 : 2 + entered - around);
}

static uint64_t take_entry(struct varints *numbers, uint64_t state_begin, uint64_t around)
{
	uint64_t code = varint_take(numbers);
	return code == 0 ? around : code == 1 ? state_begin : around + code - 2;
}

static char *put_row(char *out, const struct model_row *row, uint64_t time)
{
	const struct state_track *state = &row->state;
	out = put_difference(out, state->begin, time);
	out = put_difference(out, state->end, time);
	out = varint_put(varint_put(out, state->other_end), state->state);
	out = varint_put(out, (uint64_t)row->call.communicator);
	out = varint_put(varint_put(out, (uint64_t)row->call.caller), (uint64_t)row->call.caller_line);
	out = varint_put(varint_put(out, row->frames.too_deep), row->frames.open.count);
	uint64_t around = 0;
	ARRAY_EACH (frame, row->frames.open) {
		out = varint_put(varint_put(out, frame->type), (uint64_t)frame->value);
		out = put_entry(out, frame->entered, state->begin, around);
		around = frame->entered;
	}
	return varint_put(out, row->call.is_open ? row->call.type : 0);
}

void checkpoint_save(const struct model *model, uint64_t time, struct bytes *bytes)
{
	varint_append(&trace_allocator, bytes, time);
	for (uint32_t i = 0; i < model->trace->row_count; i++) {
		size_t numbers = ROW_NUMBERS + FRAME_NUMBERS * model->rows[i].frames.open.count;
		ARRAY_RESERVE(&trace_allocator, *bytes, bytes->count + numbers * VARINT_ROOM);
		char *out =
			put_difference(bytes->items + bytes->count, model->rows[i].cpu, i ? model->rows[i - 1].cpu : 0);
		bytes->count = (size_t)(put_row(out, &model->rows[i], time) - bytes->items);
	}
}

/* Only skips the row if `row` is NULL. */
static void take_row(struct varints *numbers, struct model *model, struct model_row *row, uint64_t time)
{
	struct state_track state = {.begin = take_difference(numbers, time)};
	state.end = take_difference(numbers, time);
	state.other_end = varint_take(numbers);
	state.state = (uint32_t)varint_take(numbers);
	struct model_call call = {.communicator = (int64_t)varint_take(numbers)};
	call.caller = (int64_t)varint_take(numbers);
	call.caller_line = (int64_t)varint_take(numbers);
	uint64_t too_deep = varint_take(numbers);
	for (unsigned i = 0; row && state.end && i < model->visitor_count; i++)
		if (model->visitors[i].state)
			model->visitors[i].state(model->visitors[i].context, row, &state);

	struct model_frame frame = {0};
	for (uint64_t count = varint_take(numbers); count && numbers->next < numbers->end; count--) {
		frame.type = (uint32_t)varint_take(numbers);
		frame.value = (int64_t)varint_take(numbers);
		frame.entered = take_entry(numbers, state.begin, frame.entered);
		if (row)
			model_reopen(model, row, frame.type, frame.value, frame.entered);
		if (type_is_mpi_call(frame.type))
			call.entered = frame.entered, call.value = frame.value;
	}
	call.type = (uint32_t)varint_take(numbers);
	call.is_open = call.type;
	if (row) {
		row->state = state;
		row->call = call;
		row->frames.too_deep = too_deep;
	}
}

void checkpoint_restore(struct model *model, struct row_range rows, GBytes *bytes)
{
	const char *data = g_bytes_get_data(bytes, NULL);
	struct varints numbers = {data, data + g_bytes_get_size(bytes)};
	uint64_t time = varint_take(&numbers), cpu = 0;
	for (uint32_t i = 0; i < MIN(model->trace->row_count, (uint64_t)rows.first + rows.count); i++) {
		cpu = take_difference(&numbers, cpu);
		if (i >= rows.first)
			model->rows[i].cpu = (uint32_t)cpu;
		take_row(&numbers, model, i >= rows.first ? &model->rows[i] : NULL, time);
	}
}
