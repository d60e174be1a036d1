#include "paraver-writer/remarks.h"

#include <inttypes.h>

enum { MOST_NAMED = 20 };

struct census census_take(struct run *run)
{
	struct census census = {0};
	for (size_t i = 0; i < run->processes.count; i++) {
		const struct process *process = &run->processes.items[i];
		if (process->damage && census.damaged++ < MOST_NAMED)
			worker_say(&run->worker, "%s (rank %u) is damaged: %s.", process->path, process->header.rank,
			           process->damage);
		census.killed += process->end.cut_short == CUT_KILLED;
		census.exited += process->end.cut_short == CUT_EXITED;
		census.stopped += process->end.cut_short == CUT_STOPPED;
		census.absent += !process->path;
		census.live_gone += process->live_is_gone;
		census.words += process->words;
		census.doubt_records += process->doubt_records;
		census.message_ends += process->message_ends;
	}
	worker_reduce(&run->worker, (uint64_t *)&census, sizeof census / sizeof(uint64_t), REDUCE_SUM);
	return census;
}

static void remark_on_tasks(struct run *run, struct bytes *text, const char *before, uint64_t count, const char *after)
{
	if (count && run->task_count == 1)
		bytes_print(&run->worker.allocator, text, "%s the process%s\n", before, after);
	else if (count)
		bytes_print(&run->worker.allocator, text, "%s %" PRIu64 " of %u ranks%s\n", before, count,
		            run->task_count, after);
}

static void remark_on_count(struct run *run, struct bytes *text, const char *what, uint64_t count)
{
	if (count)
		bytes_print(&run->worker.allocator, text, "%s: %" PRIu64 "\n", what, count);
}

void remarks_write(struct run *run, const struct census *census, const struct match_counts *matches, struct bytes *text)
{
	if (run->task_count < run->rank_count)
		bytes_print(&run->worker.allocator, text, "%u of the run's %u ranks were chosen\n", run->task_count,
		            run->rank_count);
	remark_on_tasks(run, text, "cut short:", census->killed, " did not reach the end");
	remark_on_tasks(run, text, "cut short:", census->exited, " ended without MPI_Finalize");
	remark_on_tasks(run, text, "cut short: recording stopped early on", census->stopped, "");
	remark_on_tasks(run, text, "the spool of", census->damaged, " is damaged, and only what could be read is here");
	remark_on_tasks(run, text, "the last seconds of", census->live_gone,
	                " were in the memory of a node and are missing");
	remark_on_tasks(run, text,
	                run->request->all_ranks_are_here ? "nothing was recorded on" : "the spool has nothing from",
	                census->absent, "");
	if (matches->lone_sends || matches->lone_receives)
		bytes_print(&run->worker.allocator, text,
		            "unmatched messages, left out: %" PRIu64 " sends and %" PRIu64 " receives\n",
		            matches->lone_sends, matches->lone_receives);
	remark_on_count(
		run, text,
		"sends and receives left out, since an earlier one with their peer and tag was cancelled, freed or "
		"never completed",
		matches->doubted);
	remark_on_count(run, text, "unmatched messages of which one end was not recorded, left out",
	                matches->half_hidden);
	remark_on_count(run, text, "messages within another MPI call, left out", matches->within_call);
	remark_on_count(
		run, text,
		"messages that may have each other's partners, since threads used one peer and tag at the same time",
		matches->simultaneous);
	remark_on_count(run, text, "clocks were corrected for messages that seemed to arrive before they were sent",
	                matches->early_before);
	remark_on_count(run, text, "arrivals corrected to the time of their send", matches->still_early);
}
