#include "runtime/devices/common/device_queue.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "runtime/core/run/say.h"

static struct device_row *add_row(struct device_queue *queue)
{
	char label[sizeof queue->device + HOST_NAME_MAX + 32], host[HOST_NAME_MAX + 1] = "";
	gethostname(host, sizeof host - 1);
	snprintf(label, sizeof label, "%s%llu-%s", queue->device, queue->number + 1000000ULL * queue->row_count, host);
	struct thread *thread = thread_open_device(label, queue->order, queue->opened);
	if (!thread)
		return NULL;
	queue->rows[queue->row_count] = (struct device_row){.thread = thread, .end = queue->opened};
	return &queue->rows[queue->row_count++];
}

void device_queue_open(struct device_queue *queue, uint64_t ticks, uint32_t number, const char *format, ...)
{
	static _Atomic uint32_t opened;
	*queue = (struct device_queue){.number = number, .order = opened++, .opened = ticks};
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(queue->device, sizeof queue->device, format, arguments);
	va_end(arguments);
	add_row(queue);
}

/* The first row that is free at `ns`; NULL once recording has stopped. */
static struct device_row *choose_row(struct device_queue *queue, uint64_t ns)
{
	struct device_row *soonest = queue->rows;
	for (struct device_row *row = queue->rows; row < queue->rows + queue->row_count; row++) {
		if (row->end_ns <= ns)
			return row;
		soonest = row->end_ns < soonest->end_ns ? row : soonest;
	}
	if (queue->row_count < DEVICE_MOST_ROWS)
		return add_row(queue);

	static _Atomic bool noted;
	if (!atomic_exchange(&noted, true))
		definition_note(
			"more than %d commands of one queue ran at once; the others are shown late and shortened",
			DEVICE_MOST_ROWS);
	return soonest;
}

static void write_command(struct device_queue *queue, const struct device_command *command)
{
	struct device_row *row = choose_row(queue, command->start_ns);
	if (!row)
		return;
	uint64_t start = MAX(MAX(command->start, command->launch.ticks), row->end);
	row->end = MAX(command->end, start);
	row->end_ns = MAX(command->end_ns, row->end_ns);

	struct thread *thread = row->thread;
	thread_enter(thread, command->frames[0], start);
	if (command->frames[1])
		thread_enter(thread, command->frames[1], start);
	if (command->note)
		thread_note(thread, command->note);
	for (size_t i = 0; i < sizeof command->values / sizeof *command->values && command->values[i].type; i++)
		thread_value(thread, command->values[i].type, command->values[i].value);
	if (command->launch.ticks)
		thread_launch(thread, command->launch.row, command->launch.ticks, start, command->bytes);
	thread_unwind(thread, 0, row->end);
}

static int compare_commands(const void *first, const void *second)
{
	const struct device_command *a = first, *b = second;
	if (a->start_ns != b->start_ns)
		return a->start_ns < b->start_ns ? -1 : 1;
	return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

static void write_oldest(struct device_queue *queue, size_t most, uint64_t ticks)
{
	if (!queue->waiting.count)
		return;
	if (queue->unsorted)
		qsort(queue->waiting.items, queue->waiting.count, sizeof *queue->waiting.items, compare_commands);
	queue->unsorted = false;

	size_t written = 0;
	while (written < most && queue->waiting.items[written].start <= ticks)
		write_command(queue, &queue->waiting.items[written++]);
	queue->waiting.count -= written;
	if (written)
		memmove(queue->waiting.items, queue->waiting.items + written,
		        queue->waiting.count * sizeof *queue->waiting.items);
}

void device_queue_add(struct device_queue *queue, const struct device_command *command)
{
	if (queue->waiting.count == DEVICE_MOST_WAITING ||
	    !ARRAY_RESERVE(NULL, queue->waiting, queue->waiting.count + 1))
		write_oldest(queue, queue->waiting.count / 2, UINT64_MAX);
	if (!queue->waiting.items) {
		write_command(queue, command);
		return;
	}
	queue->unsorted |=
		queue->waiting.count && compare_commands(&queue->waiting.items[queue->waiting.count - 1], command) > 0;
	queue->waiting.items[queue->waiting.count++] = *command;
}

void device_queue_write(struct device_queue *queue, uint64_t ticks)
{
	write_oldest(queue, queue->waiting.count, ticks);
}

void device_report_missing(uint64_t count, const char *what)
{
	if (!count)
		return;
	definition_note("process %d lacks %" PRIu64 " %s", getpid(), count, what);
	say_once(what, "the trace lacks %" PRIu64 " %s; the rest is kept.", count, what);
}
