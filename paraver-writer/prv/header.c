#include "paraver-writer/prv/header.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "paraver-writer/prv/syntax.h"
#include "paraver-writer/workers/router.h"

enum { MEMBER_COMMUNICATOR, MEMBER_RANK, MEMBER_TASK };
enum { HELD_BYTES = 4 << 20 };

/* Each process knows only its own rank in a communicator, so worker 0 collects the members. */
static void gather_members(struct run *run, struct sorter *members)
{
	struct router router;
	sorter_open(members, &run->worker.sorting);
	router_open(&router, &run->worker, members);
	ARRAY_EACH (process, run->processes) {
		if (run->is_mpi)
			*router_add(&router, 0) = (struct sorter_item){{SPOOL_WORLD, process->task, process->task}};
		ARRAY_EACH (member, process->communicators)
			if (member->key != SPOOL_WORLD)
				*router_add(&router, 0) =
					(struct sorter_item){{member->key, member->rank, process->task}};
	}
	router_close(&router);
	sorter_rewind(members);
}

static void write_first_line(struct run *run, struct bytes *text)
{
	struct worker *worker = &run->worker;
	char date[32] = "01/01/1970 at 00:00";
	struct tm local;
	if (localtime_r(&(time_t){(time_t)(run->started / 1000000000)}, &local))
		strftime(date, sizeof date, "%d/%m/%Y at %H:%M", &local);

	struct prv_task *tasks = worker_allocate(worker, run->task_count, sizeof *tasks);
	for (uint32_t task = 0; task < run->task_count; task++)
		tasks[task] = (struct prv_task){1, run->tasks[task].rows, run->tasks[task].node + 1};
	struct prv_header header = {date,
	                            run->duration,
	                            run->node_rows,
	                            tasks,
	                            run->node_count,
	                            run->task_count,
	                            (size_t)run->catalog.communicators};
	prv_print_header(&worker->allocator, text, &header);
	worker_free(tasks);
}

static void write_communicator(struct run *run, struct bytes *text, size_t entry, struct sorter *members,
                               struct bytes *list)
{
	uint64_t key = catalog_at(&run->catalog, entry).value, previous = UINT64_MAX;
	size_t count = 0;
	list->count = 0;
	for (const struct sorter_item *item; (item = sorter_peek(members)) && item->words[MEMBER_COMMUNICATOR] <= key;
	     sorter_pop(members)) {
		if (item->words[MEMBER_COMMUNICATOR] < key || item->words[MEMBER_TASK] == previous)
			continue;
		previous = item->words[MEMBER_TASK];
		bytes_print(&run->worker.allocator, list, ":%" PRIu64, previous + 1);
		count++;
	}
	bytes_print(&run->worker.allocator, text, "c:1:%" PRId64 ":%zu%s\n", run->catalog.numbers[entry], count,
	            count ? list->items : "");
}

void header_write(struct run *run, struct prv_file *file, const struct bytes *notes, struct sorter *members)
{
	gather_members(run, members);
	struct bytes *text = prv_file_text(file), list = {0};
	if (run->worker.rank == 0)
		write_first_line(run, text);

	for (size_t i = 0; run->worker.rank == 0 && i < catalog_count(&run->catalog); i++) {
		struct catalog_entry entry = catalog_at(&run->catalog, i);
		if (entry.kind == CATALOG_COMMUNICATOR)
			write_communicator(run, text, i, members, &list);
		else if (entry.kind == CATALOG_NOTE)
			bytes_print(&run->worker.allocator, text, PRV_NOTE_LINE, entry.text);
		if (text->count > HELD_BYTES)
			prv_file_write_alone(file);
	}
	for (size_t at = 0, length; run->worker.rank == 0 && at < notes->count; at += length) {
		length = strcspn(notes->items + at, "\n") + 1;
		bytes_print(&run->worker.allocator, text, PARAVER_NOTE "%.*s", (int)length, notes->items + at);
	}
	sorter_close(members);
}
