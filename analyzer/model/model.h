/* model.h: replays a trace's records, and tells visitors of frames, states, messages and collectives.
 *
 * An analysis is a visitor. The model keeps only what some visitor asks for. pass.h runs a model over a trace, and
 * checkpoint.h saves and restores its state. */
#ifndef ANALYZER_MODEL_MODEL_H
#define ANALYZER_MODEL_MODEL_H

#include "analyzer/model/call_messages.h"
#include "analyzer/model/collectives.h"
#include "analyzer/model/frames.h"
#include "analyzer/read/trace.h"

enum { MODEL_MAX_VISITORS = 16 };

/* A row is in `state` from `begin` until `end`, or until the next state begins. As in Paraver, it is Idle in a gap
 * between states, and after the earlier end of two states that overlap. */
struct state_track {
	uint64_t begin, end;
	uint64_t other_end; /* of a state that the current one overlaps */
	uint32_t state;
};

/* A row's open MPI call, or else its last one. */
struct model_call {
	uint64_t entered;
	int64_t value;
	int64_t communicator, caller, caller_line; /* 0 unless the trace has given them */
	struct collective_id collective;
	uint32_t type;
	bool is_open, awaits_communicator;
};

struct model_row {
	struct state_track state;
	struct model_call call;
	uint64_t seen_until; /* the time of the row's last record plus 1; 0 if it has had none */

	/* A checkpoint saves the fields above as they are, and the items of these two. */
	struct frame_stack frames;
	struct call_messages messages;

	uint32_t index;
	uint32_t cpu; /* of the row's last record; also in a checkpoint */
	struct type_route *routes;
};

/* How a visitor follows an event type. Any type can be followed as frames, by the rules of frames.h. */
enum model_interest { FOLLOW_NOTHING, FOLLOW_EVENTS, FOLLOW_FRAMES };

/* Any function may be NULL. Each gets `context` first. The calls come in the order of the records. */
struct model_visitor {
	void *context;
	bool needs_lines; /* without it, a frame's `line` may be 0 */

	/* The answer is cached. `on_device` is whether the row is a queue or stream of an accelerator. */
	enum model_interest (*interest)(void *context, uint32_t type, bool on_device);

	/* In both, the frame is on the row's stack. Frames that are open at the end of the trace are not left. */
	void (*enter)(void *context, const struct model_row *row, struct model_frame *frame);
	void (*leave)(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time);

	/* An event of a type that is followed as events; or of one followed as frames, if it is unmatched or too deep. */
	void (*event)(void *context, const struct model_row *row, const struct trace_record *event);

	/* A state begins. `row->state` is still the one before it. */
	void (*state)(void *context, const struct model_row *row, const struct state_track *next);

	/* A message is sent, or a line is drawn to or from a device. */
	void (*message)(void *context, const struct trace_record *message);

	/* These two need a visitor that follows MPI calls as frames. Just before `row->call` is left, the first gets each
	 * message that the call sent or received. The second says that the call has joined a collective. */
	void (*call_message)(void *context, const struct model_row *row, const struct call_message *end, uint64_t time);
	void (*join)(void *context, const struct model_row *row, const struct collective *collective);

	/* After the last record, unless the reading must be repeated. */
	void (*finish)(void *context);
	void (*free)(void *context); /* for what is not in the model's pool */
};

struct model {
	const struct trace *trace;
	struct allocator pool; /* what it gives is freed with the model */
	struct model_row *rows;
	struct collectives collectives;
	struct trace_record held_entry; /* waits for the next record, which may give its line; kind 0 if none */

	struct model_visitor visitors[MODEL_MAX_VISITORS];
	unsigned visitor_count, slots_taken;
	/* The visitors that have each function: one bit for each, by its ID. */
	uint32_t with_interest, with_state, with_message, with_call_message, with_join;
	bool names_communicators; /* if the .pcf knows no communicators, all collectives are taken to be on one */
	struct type_route *routes;
};

struct model *model_new(const struct trace *trace);

void model_free(struct model *model);
typedef struct model Model;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* Zeroed memory from the model's pool. */
void *model_alloc(struct model *model, size_t size);

/* Call before the first record. Visitors are called in the order in which they were added. Returns the visitor's ID. */
unsigned model_add_visitor(struct model *model, struct model_visitor visitor);

/* Returns the index in a frame's `data` that a visitor may use. */
unsigned model_take_slot(struct model *model);

/* A record_visitor. How the records are divided among calls makes no difference. */
void model_replay(void *model, const struct trace_record *records, size_t count);

/* Replays an event that no line follows. False if it is an exit with no entry. */
bool model_take_event(struct model *model, struct model_row *row, const struct trace_record *event);

/* Call after the last record. */
void model_finish(struct model *model);

/* Pushes a frame that was entered before the first record that this model replays, and tells the visitors. */
void model_reopen(struct model *model, struct model_row *row, uint32_t type, int64_t value, uint64_t entered);

#endif
