#include "paraver-writer/prv/syntax.h"

/* #Paraver (DATE):DURATION_ns:NODES(CPUS,...):APPLICATIONS:TASKS(THREADS:NODE,...),...,COMMUNICATORS */
bool prv_print_header(const struct allocator *allocator, struct bytes *text, const struct prv_header *header)
{
	bool printed = bytes_print(allocator, text, "#Paraver (%s):%" PRIu64 "_ns:%zu", header->date, header->duration,
	                           header->node_count);
	for (size_t node = 0; node < header->node_count; node++)
		printed &= bytes_print(allocator, text, "%c%u%s", node ? ',' : '(', header->node_cpus[node],
		                       node + 1 == header->node_count ? ")" : "");

	const struct prv_task *tasks = header->tasks;
	size_t count = header->task_count;
	printed &= bytes_print(allocator, text, ":%u:", count ? tasks[count - 1].application : 0);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && tasks[end].application == tasks[first].application)
			end++;
		printed &= bytes_print(allocator, text, "%s%zu(", first ? "," : "", end - first);
		for (size_t i = first; i < end; i++) {
			char field[2 * DECIMAL_ROOM], *next = stpcpy(decimal_unsigned(field, tasks[i].threads), ":");
			next = stpcpy(decimal_unsigned(next, tasks[i].node), i + 1 < end ? "," : ")");
			printed &= bytes_append(allocator, text, field, (size_t)(next - field));
		}
	}
	return printed && bytes_print(allocator, text, ",%zu\n", header->communicator_count);
}
