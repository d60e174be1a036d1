#include "analyzer/analyses/io_calls.h"

#include <inttypes.h>

#include "analyzer/read/labels.h"
#include "base/map.h"

enum { MOST_DESCRIPTORS = 1 << 22, MOST_KINDS = 1 << 12 };

/* A call's last values come after its exit, so it waits here until the row's next call. */
struct pending_call {
	struct io_call call;
	uint64_t left; /* UINT64_MAX while it is open */
	int64_t name, descriptor;
	bool exists, closes;
};

/* What the calls of one type and value do. */
struct call_kind {
	struct map_key key;
	enum io_interface interface;
	enum io_direction direction;
	bool is_nonblocking, closes;
};

/* The keys are a task and a descriptor. */
struct opened_name {
	struct map_key key;
	int64_t name;
};

struct io_calls {
	const struct trace *trace;
	void (*visit)(void *context, const struct io_call *call);
	void *context;
	struct map kinds, names;
	struct pending_call rows[];
};

static bool is_called(const char *label, const char *pattern)
{
	return label && g_regex_match_simple(pattern, label, 0, 0);
}

static struct call_kind kind_of(struct io_calls *calls, uint32_t type, int64_t value)
{
	struct call_kind *kind = map_find(&calls->kinds, type, (uint64_t)value);
	if (kind || !(kind = map_add(&calls->kinds, type, (uint64_t)value)))
		return kind ? *kind : (struct call_kind){0};
	const char *label = labels_value(calls->trace->labels, type, value);
	kind->interface = type == TYPE_MPI_IO                                ? IO_MPI
	                  : is_called(label, "^(f(?!sync)|printf|puts|get)") ? IO_STDIO
	                                                                     : IO_POSIX;
	kind->direction = is_called(label, "read|gets|getline|scanf") ? IO_READ
	                  : is_called(label, "write|printf|puts")     ? IO_WRITE
	                                                              : IO_OTHER;
	kind->is_nonblocking = is_called(label, "^MPI_File_i(read|write)");
	kind->closes = is_called(label, "close");
	return *kind;
}

/* Extrae names a file only when it is opened. */
static struct io_file follow_descriptor(struct io_calls *calls, const struct pending_call *pending)
{
	uint32_t task = calls->trace->rows[pending->call.row].task;
	struct opened_name *opened =
		pending->descriptor < 0 ? NULL : map_get(&calls->names, task, (uint64_t)pending->descriptor);
	int64_t name = pending->name || !opened ? pending->name : opened->name;
	if (opened)
		opened->name = pending->closes ? 0 : name;
	return name ? (struct io_file){TYPE_IO_FILE_NAME, name}
	            : (struct io_file){TYPE_IO_DESCRIPTOR, pending->descriptor};
}

static void pass_on(struct io_calls *calls, struct pending_call *pending, uint64_t now)
{
	struct io_call *call = &pending->call;
	if (!pending->exists)
		return;
	pending->exists = false;
	call->time = MAX(MIN(pending->left, now), call->entered) - call->entered;
	if (call->moved < 0)
		call->moved = call->requested;
	else if (call->requested < 0)
		call->requested = call->moved;
	calls->visit(calls->context, call);
}

static enum model_interest follow(G_GNUC_UNUSED void *calls, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	switch (type) {
	case TYPE_IO_CALL:
	case TYPE_MPI_IO:
		return FOLLOW_FRAMES;
	case TYPE_IO_FILE:
	case TYPE_IO_FILE_NAME:
	case TYPE_IO_DESCRIPTOR:
	case TYPE_IO_SIZE:
	case TYPE_MPI_IO_SIZE:
	case TYPE_IO_TRANSFERRED:
		return FOLLOW_EVENTS;
	default:
		return FOLLOW_NOTHING;
	}
}

static void enter(void *context, const struct model_row *row, struct model_frame *frame)
{
	struct io_calls *calls = context;
	struct pending_call *pending = &calls->rows[row->index];
	pass_on(calls, pending, frame->entered);
	struct call_kind kind = kind_of(calls, frame->type, frame->value);
	*pending = (struct pending_call){
		{row->index, {0}, kind.interface, kind.direction, kind.is_nonblocking, frame->entered, 0, -1, -1},
		UINT64_MAX,
		.descriptor = -1,
		.exists = true,
		.closes = kind.closes};
}

static void leave(void *calls, const struct model_row *row, G_GNUC_UNUSED const struct model_frame *frame,
                  uint64_t time)
{
	struct pending_call *pending = &((struct io_calls *)calls)->rows[row->index];
	pending->left = MIN(pending->left, time);
}

static void take_event(void *context, const struct model_row *row, const struct trace_record *event)
{
	struct io_calls *calls = context;
	struct pending_call *pending = &calls->rows[row->index];
	if (!pending->exists || event->time > pending->left || event->value < 0)
		return;
	if (event->type == TYPE_IO_FILE)
		pending->call.file = (struct io_file){TYPE_IO_FILE, event->value};
	else if (event->type == TYPE_IO_FILE_NAME)
		pending->name = event->value;
	else if (event->type == TYPE_IO_DESCRIPTOR)
		pending->descriptor = event->value;
	else if (event->type == TYPE_IO_TRANSFERRED)
		pending->call.moved = event->value;
	else if (event->type == TYPE_IO_SIZE || event->type == TYPE_MPI_IO_SIZE)
		pending->call.requested = MAX(pending->call.requested, event->value);

	if ((event->type == TYPE_IO_FILE_NAME || event->type == TYPE_IO_DESCRIPTOR) &&
	    pending->call.file.type != TYPE_IO_FILE)
		pending->call.file = follow_descriptor(calls, pending);
}

static void finish(void *context)
{
	struct io_calls *calls = context;
	for (uint32_t row = 0; row < calls->trace->row_count; row++)
		pass_on(calls, &calls->rows[row], trace_span(calls->trace).to);
}

void io_calls_attach(struct model *model, void (*visit)(void *context, const struct io_call *call), void *context)
{
	struct io_calls *calls = model_alloc(model, sizeof *calls + model->trace->row_count * sizeof *calls->rows);
	*calls = (struct io_calls){model->trace, visit, context, MAP_WITH(&model->pool, struct call_kind, MOST_KINDS),
	                           MAP_WITH(&model->pool, struct opened_name, MOST_DESCRIPTORS)};
	model_add_visitor(model, (struct model_visitor){calls, .interest = follow, .enter = enter, .leave = leave,
	                                                .event = take_event, .finish = finish});
}

char *io_file_name(const struct trace *trace, struct io_file file)
{
	const char *label = labels_value(trace->labels, file.type, file.value);
	if (file.type == TYPE_IO_DESCRIPTOR)
		return g_strdup_printf("(descriptor %" PRId64 ")", file.value);
	return g_strdup(file.type && label ? label : "(unknown)");
}
