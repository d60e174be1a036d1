#include "analyzer/analyses/loops/sequence.h"

#include "analyzer/model/untraced.h"

struct sequence_maker {
	struct sequence sequence;
	struct model *model;
	unsigned id, slot;
	uint32_t open_tasks;
	uint64_t last_event;
	struct untraced_reader *untraced;
	struct map throttled; /* keys of a type and a value */

	/* An entry waits for the events that give its call site. */
	bool has_pending, is_call;
	struct sequence_entry entry;
	struct sequence_symbol pending;
};

static void append(struct sequence *sequence, struct sequence_entry entry)
{
	struct sequence_page *page = scratch_page(&sequence->entries, sequence->count / SEQUENCE_PAGE_ENTRIES);
	size_t i = sequence->count % SEQUENCE_PAGE_ENTRIES;
	page->tokens[i] = entry.token;
	page->works[i] = entry.work;
	page->times[i] = entry.time;
}

static inline void add_entry(struct sequence *sequence, struct sequence_symbol *symbol, struct sequence_entry entry)
{
	if (!symbol->count) {
		symbol->first = sequence->count;
		symbol->seen.from = entry.time;
	}
	if (++symbol->count == 2)
		symbol->second = sequence->count;
	symbol->last = sequence->count;
	symbol->seen.to = entry.time;
	entry.token |= (uint32_t)(symbol - sequence_symbol(sequence, 0)) << SEQUENCE_SIZE_BITS;
	append(sequence, entry);
	sequence->count++;
}

static void add_pending(struct sequence_maker *maker)
{
	struct sequence *sequence = &maker->sequence;
	struct sequence_symbol *symbol =
		maker->has_pending ? map_get(&sequence->symbols, maker->pending.key.major, maker->pending.key.minor)
				   : NULL;
	maker->has_pending = maker->is_call = false;
	if (!symbol)
		return;
	if (!symbol->count)
		*symbol = maker->pending;
	add_entry(sequence, symbol, maker->entry);
}

static void begin_entry(struct sequence_maker *maker, uint64_t time, uint64_t path, uint32_t type, int64_t value)
{
	/* A fork tells nothing that its region does not, so they share an entry. */
	if (!maker->has_pending || maker->pending.type != TYPE_OMP_PARALLEL || type_role(type) != ROLE_PARALLEL) {
		add_pending(maker);
		maker->entry = (struct sequence_entry){time, .work = (float)(time - MIN(time, maker->last_event))};
	}
	maker->has_pending = true;
	maker->pending.key = (struct map_key){path, 0};
	maker->pending.type = type;
	maker->pending.value = value;
	maker->pending.line = 0;
}

static enum model_interest follow(G_GNUC_UNUSED void *maker, uint32_t type, bool on_device)
{
	struct type_traits traits = type_traits(type);
	if (untraced_report_has(type))
		return FOLLOW_EVENTS;
	if (on_device || traits.family == FAMILY_TRACER || role_is_device_work(traits.role))
		return FOLLOW_NOTHING;
	return role_is_frame(traits.role)        ? FOLLOW_FRAMES
	       : traits.family == FAMILY_CALLERS ? FOLLOW_EVENTS
	                                         : FOLLOW_NOTHING;
}

/* A frame's data is the hash of its path. Which tasks a thread runs is chance, so they are left out. */
static void enter(void *context, const struct model_row *row, struct model_frame *frame)
{
	struct sequence_maker *maker = context;
	if (row->index != maker->sequence.row)
		return;
	maker->open_tasks += type_role(frame->type) == ROLE_TASK;
	if (maker->open_tasks)
		return;
	const struct model_frame *parent = frames_parent(&row->frames, frame, maker->id);
	frame->data[maker->slot] =
		hash_word((parent ? parent->data[maker->slot] : 0) + frame->type + ((uint64_t)frame->line << 32),
	                  (uint64_t)frame->value);
	begin_entry(maker, frame->entered, frame->data[maker->slot], frame->type, frame->value);
	maker->is_call = frame->exit_type == TYPE_MPI_POINT_TO_POINT;
	maker->pending.line = frame->line;
	maker->pending.line_type = frame->line ? type_row(frame->type)->line_type : TYPE_CALLER_LINE;
	maker->last_event = frame->entered;
}

static void leave(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	struct sequence_maker *maker = context;
	if (row->index != maker->sequence.row)
		return;
	add_pending(maker);
	maker->last_event = time;
	maker->open_tasks -= maker->open_tasks && type_role(frame->type) == ROLE_TASK;
	if (frame->type == TYPE_MPI_OTHER && (frame->value == MPI_VALUE_INIT || frame->value == MPI_VALUE_FINALIZE))
		maker->sequence.start_up += time - frame->entered;
}

static void take_call_site(struct sequence_maker *maker, const struct trace_record *event)
{
	maker->pending.key.minor = maker->pending.key.minor * 0x9e3779b97f4a7c15 + (uint64_t)event->value;
	maker->pending.line = event->type == TYPE_CALLER_LINE ? event->value : maker->pending.line;
}

static void take_report(struct sequence_maker *maker, const struct model_row *row, const struct trace_record *event)
{
	struct untraced_report *report = untraced_take(maker->untraced, row, event);
	if (report)
		map_get(&maker->throttled, untraced_report_function(report)->type,
		        (uint64_t)untraced_report_function(report)->value);
}

static void take_event(void *context, const struct model_row *row, const struct trace_record *event)
{
	struct sequence_maker *maker = context;
	if (row->index != maker->sequence.row)
		return;
	if (untraced_report_has(event->type))
		take_report(maker, row, event);
	else if (maker->is_call)
		take_call_site(maker, event);
}

static void take_send(void *context, const struct trace_record *send)
{
	struct sequence_maker *maker = context;
	if (send->row != maker->sequence.row || maker->open_tasks)
		return;
	begin_entry(maker, send->time, send->message->receiver, 0, send->message->receiver);
	union sequence_size size = {(float)send->message->size};
	maker->entry.token = size.bits >> SEQUENCE_SIZE_SHIFT & ((1U << SEQUENCE_SIZE_BITS) - 1);
}

/* Only the first calls of such a function are in the trace, which would set the first iterations apart. */
static void drop_throttled(struct sequence_maker *maker)
{
	struct sequence *sequence = &maker->sequence, old = *sequence;
	struct sequence_reader *reader = model_alloc(maker->model, sizeof *reader);
	reader->sequence = &old;
	sequence->entries = (struct scratch){.page_bytes = old.entries.page_bytes};
	sequence->count = 0;
	MAP_EACH (struct sequence_symbol, symbol, &sequence->symbols)
		symbol->count = 0;
	float work = 0;
	for (uint64_t position = 0; position < old.count; position++) {
		struct sequence_entry entry = sequence_at(reader, position);
		struct sequence_symbol *symbol = map_at(&sequence->symbols, token_symbol(entry.token));
		entry.work = work += entry.work;
		if (!map_find(&maker->throttled, symbol->type, (uint64_t)symbol->value)) {
			add_entry(sequence, symbol, entry);
			work = 0;
		}
	}
	scratch_clear(&old.entries);
}

static void finish(void *context)
{
	struct sequence_maker *maker = context;
	begin_entry(maker, MAX(trace_span(maker->model->trace).to, maker->last_event), 0, 0, 0);
	if (maker->throttled.count)
		drop_throttled(maker);
	maker->entry.token = (uint32_t)NO_SYMBOL << SEQUENCE_SIZE_BITS;
	append(&maker->sequence, maker->entry);
}

static void free_maker(void *maker)
{
	scratch_clear(&((struct sequence_maker *)maker)->sequence.entries);
}

const struct sequence *sequence_attach(struct model *model, uint32_t row)
{
	struct sequence_maker *maker = model_alloc(model, sizeof *maker);
	maker->sequence = (struct sequence){model->trace, row,
	                                    MAP_WITH(&model->pool, struct sequence_symbol, SEQUENCE_MAX_SYMBOLS),
	                                    .entries.page_bytes = sizeof(struct sequence_page)};
	maker->model = model;
	maker->untraced = untraced_reader_new(model);
	maker->throttled = MAP_WITH(&model->pool, struct map_key, SEQUENCE_MAX_SYMBOLS);
	maker->last_event = model->trace->window.from;
	maker->slot = model_take_slot(model);
	maker->id = model_add_visitor(model, (struct model_visitor){maker, .needs_lines = true, .interest = follow,
	                                                            .enter = enter, .leave = leave, .event = take_event,
	                                                            .message = take_send, .finish = finish,
	                                                            .free = free_maker});
	return &maker->sequence;
}
