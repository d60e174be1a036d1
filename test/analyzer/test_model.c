/* The model of a trace: its rules for frames, and what it ties to calls. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <inttypes.h>

#include "analyzer/model/model.h"
#include "analyzer/read/header.h"
#include "analyzer/read/parser.h"

/* Rank 1 waits for a message from rank 0, and both then meet at a barrier. A task's frame crosses a function's. */
static const char exchange[] = "1:0:1:1:1:0:30:1\n"
			       "2:0:1:1:1:0:60000019:3:60000119:12\n"
			       "2:0:1:2:1:0:60000019:0\n"
			       "2:0:1:2:1:10:50000001:2\n"
			       "2:0:1:1:1:20:60000023:4\n"
			       "2:0:1:1:1:30:60000019:0:50000001:1\n"
			       "1:0:1:1:1:30:40:4\n"
			       "3:0:1:1:1:30:40:0:1:2:1:10:50:64:7\n"
			       "2:0:1:1:1:40:50000002:8:50100004:5\n"
			       "2:0:1:2:1:50:50000001:0\n"
			       "2:0:1:2:1:60:50000002:8:50100004:5\n"
			       "2:0:1:1:1:70:50000002:0:60000023:0\n"
			       "1:0:1:1:1:70:90:1\n"
			       "2:0:1:2:1:70:50000002:0\n";

static const char exchange_log[] = "0: state 1 after 0 until 0\n"
				   "0: enter 3, line 12, in 0\n"
				   "1: ignored 0\n"
				   "1: enter 2, line 0, in 0\n"
				   "0: enter 4, line 0, in 3\n"
				   "0: leave 3, line 12, after 30\n"
				   "0: enter 1, line 0, in 4\n"
				   "0: state 4 after 1 until 30\n"
				   "0: call 1 sent to 1, whose call began at 10\n"
				   "0: leave 1, line 0, after 10\n"
				   "0: enter 8, line 0, in 4\n"
				   "0: member 1 of collective 1\n"
				   "1: call 2 received from 0, whose call began at 30\n"
				   "1: leave 2, line 0, after 40\n"
				   "1: enter 8, line 0, in 0\n"
				   "1: member 2 of collective 1\n"
				   "0: leave 8, line 0, after 30\n"
				   "0: leave 4, line 0, after 50\n"
				   "0: state 1 after 4 until 40\n"
				   "1: leave 8, line 0, after 10\n";

static GString *lines;
static struct trace trace;
static struct record_parser parser;

static enum model_interest follow(G_GNUC_UNUSED void *context, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	return role_is_frame(type_role(type)) ? FOLLOW_FRAMES : FOLLOW_NOTHING;
}

static void enter(G_GNUC_UNUSED void *context, const struct model_row *row, struct model_frame *frame)
{
	const struct model_frame *parent = frames_parent(&row->frames, frame, 0);
	g_string_append_printf(lines, "%u: enter %" PRId64 ", line %" PRId64 ", in %" PRId64 "\n", row->index,
	                       frame->value, frame->line, parent ? parent->value : 0);
}

static void leave(G_GNUC_UNUSED void *context, const struct model_row *row, const struct model_frame *frame,
                  uint64_t time)
{
	g_string_append_printf(lines, "%u: leave %" PRId64 ", line %" PRId64 ", after %" PRIu64 "\n", row->index,
	                       frame->value, frame->line, time - frame->entered);
}

static void event(G_GNUC_UNUSED void *context, const struct model_row *row, const struct trace_record *record)
{
	g_string_append_printf(lines, "%u: ignored %" PRId64 "\n", row->index, record->value);
}

static void state(G_GNUC_UNUSED void *context, const struct model_row *row, const struct state_track *next)
{
	g_string_append_printf(lines, "%u: state %u after %u until %" PRIu64 "\n", row->index, next->state,
	                       row->state.state, row->state.end);
}

static void call_message(G_GNUC_UNUSED void *context, const struct model_row *row, const struct call_message *end,
                         G_GNUC_UNUSED uint64_t time)
{
	g_string_append_printf(lines, "%u: call %" PRId64 " %s %u, whose call began at %" PRIu64 "\n", row->index,
	                       row->call.value, end->is_send ? "sent to" : "received from", end->partner,
	                       end->partner_entered);
}

static void join(G_GNUC_UNUSED void *context, const struct model_row *row, const struct collective *collective)
{
	g_string_append_printf(lines, "%u: member %u of collective %" PRIu64 "\n", row->index, collective->members,
	                       collective->number);
}

static struct model *logging_model(void)
{
	struct model *model = model_new(&trace);
	model_add_visitor(model, (struct model_visitor){.needs_lines = true,
	                                                .interest = follow,
	                                                .enter = enter,
	                                                .leave = leave,
	                                                .event = event,
	                                                .state = state,
	                                                .call_message = call_message,
	                                                .join = join});
	return model;
}

static void one_pass_yields_frames_states_messages_and_collectives(G_GNUC_UNUSED void **unused)
{
	g_autoptr(Model) model = logging_model();
	g_string_truncate(lines, 0);
	model_replay(model, parser.block.records, parser.block.count);
	assert_string_equal(lines->str, exchange_log);
}

static void replay_event(struct model *model, uint32_t type, int64_t value)
{
	g_string_truncate(lines, 0);
	model_replay(model, &(struct trace_record){.kind = RECORD_EVENT, .type = type, .value = value}, 1);
}

static void entries_beyond_the_deepest_are_counted_and_mpi_is_still_followed(G_GNUC_UNUSED void **unused)
{
	g_autoptr(Model) model = logging_model();
	for (int64_t depth = 1; depth <= FRAMES_MAX_DEPTH + 1; depth++)
		replay_event(model, TYPE_OMP_PARALLEL, 1 + (depth >= FRAMES_MAX_DEPTH));
	assert_string_equal(lines->str, "0: ignored 2\n");
	replay_event(model, TYPE_MPI_OTHER, 9);
	assert_string_equal(lines->str, "0: enter 9, line 0, in 2\n");
	replay_event(model, TYPE_MPI_OTHER, 0);
	replay_event(model, TYPE_OMP_PARALLEL, 0);
	assert_string_equal(lines->str, "0: ignored 0\n");
	replay_event(model, TYPE_OMP_PARALLEL, 0);
	assert_string_equal(lines->str, "0: leave 2, line 0, after 0\n");
}

int main(void)
{
	static char text[sizeof exchange + PARSER_PADDING];
	if (header_parse("#Paraver (01/02/2027 at 10:00):90_ns:1(2):1:2(1:1,1:1),0", &trace))
		return EXIT_FAILURE;
	parser_parse(&parser, &trace, memcpy(text, exchange, sizeof exchange), strlen(exchange));
	trace.filter = EVERY_RECORD;
	lines = g_string_new(NULL);

	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_pass_yields_frames_states_messages_and_collectives),
		cmocka_unit_test(entries_beyond_the_deepest_are_counted_and_mpi_is_still_followed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
