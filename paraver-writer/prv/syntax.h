/* syntax.h: the syntax of Paraver's three files, for the merge and for the tools that write a part of a trace.
 * All numbers are written as given: applications, tasks, threads, nodes and CPUs count from 1. */
#ifndef PARAVER_WRITER_PRV_SYNTAX_H
#define PARAVER_WRITER_PRV_SYNTAX_H

#include <inttypes.h>

#include "base/array.h"
#include "base/decimal.h"
#include "events/paraver.h"

/* Formats for printf. BasicAnalysis looks for three spaces before the number of a type. */
#define PRV_NOTE_LINE PARAVER_NOTE "%s\n"
#define PCF_TYPE_HEADING "\nEVENT_TYPE\n"
#define PCF_TYPE_LINE(label) "0   %u   " label "\n"
#define ROW_LEVEL_LINE(level) "LEVEL " level " SIZE %u\n"

struct prv_task {
	uint32_t application, threads, node;
};

struct prv_header {
	const char *date;
	uint64_t duration;
	const uint32_t *node_cpus;
	const struct prv_task *tasks; /* in the order of their applications */
	size_t node_count, task_count, communicator_count;
};

/* Appends the first line of a .prv file. False if there is no memory. */
bool prv_print_header(const struct allocator *allocator, struct bytes *text, const struct prv_header *header);

/* A record is prv_put_start, the rest of its kind, and a newline. Each function returns the end of its text. */

enum prv_kind { PRV_STATE = 1, PRV_EVENT, PRV_MESSAGE };

/* No record with one event writes more bytes. */
enum { PRV_RECORD_ROOM = 16 * DECIMAL_ROOM };

struct prv_object {
	uint32_t cpu, application, task, thread;
};

struct prv_message {
	uint64_t physical_send, logical_receive, physical_receive;
	int64_t size, tag;
	struct prv_object receiver;
};

DECIMAL_INLINE char *prv_put_field(char *out, uint64_t number)
{
	*out = ':';
	if (number >= 10)
		return decimal_unsigned(out + 1, number);
	out[1] = (char)('0' + number);
	return out + 2;
}

DECIMAL_INLINE char *prv_put_signed_field(char *out, int64_t number)
{
	*out = ':';
	return number < 0 ? decimal_signed(out + 1, number) : prv_put_field(out, (uint64_t)number);
}

DECIMAL_INLINE char *prv_put_object(char *out, struct prv_object object)
{
	out = prv_put_field(prv_put_field(out, object.cpu), object.application);
	return prv_put_field(prv_put_field(out, object.task), object.thread);
}

/* `time` is a state's beginning, or a message's logical send. */
DECIMAL_INLINE char *prv_put_start(char *out, enum prv_kind kind, struct prv_object object, uint64_t time)
{
	*out = (char)('0' + kind);
	return prv_put_field(prv_put_object(out + 1, object), time);
}

DECIMAL_INLINE char *prv_put_state(char *out, uint64_t end, uint32_t state)
{
	return prv_put_field(prv_put_field(out, end), state);
}

/* A line may have several. */
DECIMAL_INLINE char *prv_put_event(char *out, uint32_t type, int64_t value)
{
	return prv_put_signed_field(prv_put_field(out, type), value);
}

DECIMAL_INLINE char *prv_put_message(char *out, const struct prv_message *message)
{
	out = prv_put_object(prv_put_field(out, message->physical_send), message->receiver);
	out = prv_put_field(prv_put_field(out, message->logical_receive), message->physical_receive);
	return prv_put_signed_field(prv_put_signed_field(out, message->size), message->tag);
}

#endif
