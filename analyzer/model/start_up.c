#include "analyzer/model/start_up.h"

#include "analyzer/model/clipper.h"
#include "analyzer/read/labels.h"
#include "analyzer/read/lines.h"
#include "analyzer/read/parser.h"
#include "analyzer/read/reader.h"

enum task_phase { BEFORE_INIT, IN_INIT, STARTED };

static bool enters_call(const struct trace_record *record, int64_t value)
{
	return record->type == TYPE_MPI_OTHER && record->kind == RECORD_EVENT && record->value == value;
}

/* A task that communicates, finalizes or does not record is past its MPI_Init, even if the trace lacks that call. */
static enum task_phase next_phase(enum task_phase phase, const struct trace_record *record)
{
	if (record->kind == RECORD_STATE && record->state == STATE_DISABLED)
		return STARTED;
	if (phase == STARTED || record->kind != RECORD_EVENT || !type_is_mpi_call(record->type))
		return phase;
	if (enters_call(record, MPI_VALUE_INIT))
		return IN_INIT;
	bool is_past = phase == IN_INIT || record->type != TYPE_MPI_OTHER || record->value == MPI_VALUE_FINALIZE;
	return is_past ? STARTED : phase;
}

/* Reads only as far as it must. Returns 0 unless every task starts. */
static uint64_t find_end_of_init(const struct trace *trace)
{
	enum task_phase *phases = g_new0(enum task_phase, trace->task_count);
	g_autoptr(GString) text = g_string_new(NULL);
	g_auto(Lines) lines = lines_open(trace->path, NULL);
	struct record_parser parser = {0};
	uint32_t started = 0;
	uint64_t end = 0;
	for (const char *line; started < trace->task_count && (line = lines_next(&lines));) {
		g_string_printf(text, "%s\n%*s", line, PARSER_PADDING, "");
		parser_parse(&parser, trace, text->str, text->len - PARSER_PADDING);
		for (size_t i = 0; i < parser.block.count && parser.block.records[i].kind != RECORD_FAULT; i++) {
			const struct trace_record *record = &parser.block.records[i];
			enum task_phase *phase = &phases[trace->rows[record->row].task], old = *phase;
			*phase = next_phase(old, record);
			started += *phase == STARTED && old != STARTED;
			end = *phase == STARTED && old == IN_INIT ? MAX(end, record->time) : end;
		}
	}
	g_free(phases);
	parser_clear(&parser);
	return started == trace->task_count && end < trace->duration ? end : 0;
}

void start_up_skip(struct trace *trace)
{
	/* Burst mode's statistics sum over stretches that cross both ends. Without labels, communicators tell of MPI. */
	if (trace->window.from || trace->window.to != UINT64_MAX || labels_type(trace->labels, TYPE_GAP_MPI_TIME))
		return;
	if (trace->has_pcf ? labels_value(trace->labels, TYPE_MPI_OTHER, MPI_VALUE_INIT) != NULL
	                   : trace->communicators->len)
		trace->window.from = find_end_of_init(trace);
	trace->ends_at_finalize = !trace->has_pcf || trace->window.from ||
	                          labels_value(trace->labels, TYPE_MPI_OTHER, MPI_VALUE_FINALIZE);
}

/* The records pass through the clipper only until the window has begun, since its model would double the work. */
struct steady_pass {
	struct trace *trace;
	struct clipper *clipper; /* NULL afterwards */
	bool has_ended;
	uint32_t finalizing; /* tasks */
	record_visitor *visit;
	void *context;
};

static void stop_at_finalize(void *context, const struct trace_record *records, size_t count)
{
	struct steady_pass *pass = context;
	if (pass->has_ended)
		return;
	for (size_t i = 0; i < count; i++) {
		if (G_UNLIKELY(enters_call(&records[i], MPI_VALUE_FINALIZE)) &&
		    ++pass->finalizing == pass->trace->task_count && records[i].time > pass->trace->window.from) {
			pass->trace->window.to = records[i].time;
			pass->has_ended = true;
			count = i + 1;
		}
	}
	pass->visit(pass->context, records, count);
}

/* In a damaged trace the clipper stays, to leave the frames whose exits were lost. */
static void take_records(void *context, const struct trace_record *records, size_t count)
{
	struct steady_pass *pass = context;
	if (!pass->clipper || !count) {
		stop_at_finalize(pass, records, count);
		return;
	}
	clipper_add(pass->clipper, records, count);
	if (records[count - 1].time > pass->trace->window.from && !pass->trace->damage->len)
		g_clear_pointer(&pass->clipper, clipper_free);
}

bool start_up_read(struct trace *trace, record_visitor *visit, void *context)
{
	struct steady_pass pass = {trace, .visit = visit, .context = context};
	pass.clipper = clipper_new(trace, stop_at_finalize, &pass);
	bool is_final = reader_read(trace, take_records, &pass);
	g_clear_pointer(&pass.clipper, clipper_finish);
	trace->ends_at_finalize = !is_final;
	trace->window.to = is_final ? trace->window.to : UINT64_MAX;
	return is_final;
}
