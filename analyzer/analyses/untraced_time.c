#include "analyzer/analyses/untraced_time.h"

#include "analyzer/analyses/pair_totals.h"

static uint64_t key_of_row(uint64_t row)
{
	return row << 32 | TYPE_USER_FUNCTION;
}

static enum model_interest follow(G_GNUC_UNUSED void *untraced, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	return type == TYPE_USER_FUNCTION ? FOLLOW_FRAMES : untraced_report_has(type) ? FOLLOW_EVENTS : FOLLOW_NOTHING;
}

static void take_event(void *context, const struct model_row *row, const struct trace_record *event)
{
	struct untraced_time *untraced = context;
	struct untraced_report *report =
		untraced_report_has(event->type) ? untraced_take(untraced->reader, row, event) : NULL;
	if (!report || untraced_report_function(report)->type != TYPE_USER_FUNCTION)
		return;
	uint32_t function = (uint32_t)untraced_report_function(report)->value;
	const struct model_frame *frame = frames_innermost(&row->frames, untraced->id);
	uint64_t caller = frame ? (uint64_t)frame->value : 0;
	untraced->lacks_time |= !report->has_times;
	pair_totals_add(&untraced->calls, 0, function, report->calls, 0);
	if (report->own_ns && function != caller) {
		pair_totals_add(&untraced->moves, (uint64_t)row->index << 32 | function, caller, 0, report->own_ns);
		pair_totals_add(&untraced->debts, key_of_row(row->index), caller, 0, report->own_ns);
	}
}

/* An estimate may be too high. A caller then gives all that it has, to each function in proportion. */
static void finish(void *context)
{
	struct untraced_time *untraced = context;
	MAP_EACH (struct pair_total, debt, &untraced->debts) {
		struct pair_total *caller = map_find(untraced->times, debt->key.major, debt->key.minor);
		debt->count = caller ? MIN(debt->amount, caller->amount) : debt->amount; /* what is paid */
		if (caller)
			caller->amount -= debt->count;
	}
	MAP_EACH (const struct pair_total, move, &untraced->moves) {
		uint64_t row = key_of_row(move->key.major >> 32);
		const struct pair_total *debt = map_find(&untraced->debts, row, move->key.minor);
		if (debt && debt->amount)
			pair_totals_add(untraced->times, row, (uint32_t)move->key.major, 0,
			                (uint64_t)((unsigned __int128)move->amount * debt->count / debt->amount));
	}
}

const struct untraced_time *untraced_time_attach(struct model *model, struct map *times)
{
	struct untraced_time *untraced = model_alloc(model, sizeof *untraced);
	struct map empty = MAP_WITH(&model->pool, struct pair_total, PAIR_TOTALS_LIMIT);
	*untraced = (struct untraced_time){
		untraced_reader_new(model), model->visitor_count, times, empty, empty, empty, false};
	model_add_visitor(model,
	                  (struct model_visitor){untraced, .interest = follow, .event = take_event, .finish = finish});
	return untraced;
}

uint64_t untraced_time_calls(const struct untraced_time *untraced, int64_t function)
{
	const struct pair_total *calls = map_find(&untraced->calls, 0, (uint64_t)function);
	return calls ? calls->count : 0;
}
