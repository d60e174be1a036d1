/* thread_findings.c: the time that threads lose within a rank. */
#include <inttypes.h>

#include "analyzer/analyses/efficiency/finding_list.h"

/* Where the trace shows no waits, compares the useful times alone: of all workers, or of those within each task. */
static void find_uneven_work(struct finding_list *list, bool within_tasks)
{
	const struct time_use *use = list->use;
	double loss = 0, worst = 0, sum = 0, count = 0;
	uint32_t busiest = NO_ROW, culprit = NO_ROW;
	for (uint32_t row = 0; row < list->trace->row_count; row++) {
		const struct thread_time *thread = &use->threads[row];
		if (metrics_is_worker(use, row) && !thread->cut_short &&
		    !(within_tasks && use->tasks[thread->task].has_openmp)) {
			busiest = count == 0 || thread->useful > use->threads[busiest].useful ? row : busiest;
			sum += (double)thread->useful;
			count++;
		}
		if (count == 0 ||
		    (row + 1 < list->trace->row_count && (!within_tasks || list->trace->rows[row + 1].thread)))
			continue;
		double gaps = count * (double)use->threads[busiest].useful - sum;
		culprit = gaps > worst ? busiest : culprit;
		worst = MAX(worst, gaps);
		loss += gaps;
		sum = count = 0;
	}

	bool ranks = list->metrics->workers == list->metrics->ranks;
	const char *title = ranks ? "Load imbalance between ranks" : "Load imbalance between threads";
	struct finding *finding = finding_list_propose(list, "imbalance", title, loss, culprit, 0);
	if (!finding)
		return;
	g_string_printf(finding->text, "The most work, %s, falls to %s.",
	                phrase_time(list->phrases, (double)use->threads[culprit].useful),
	                ranks ? phrase_rank(list->phrases, list->trace->rows[culprit].task)
	                      : phrase_thread(list->phrases, culprit));
	finding_list_explain(list, finding, false, loss / list->metrics->workers);
}

static void find_in_parallel_region(struct finding_list *list, uint32_t index)
{
	const struct code_time *code = time_use_code(list->use, index);
	struct finding *finding;
	if ((finding = finding_list_propose(list, "imbalance", "Load imbalance between threads",
	                                    (double)code->imbalance, code->slowest_row, index)))
		g_string_printf(
			finding->text,
			"In %s, threads wait a total of %s for the one with the most work; at its worst that is %s.",
			phrase_code(list->phrases, index), phrase_time(list->phrases, finding->cost),
			phrase_thread(list->phrases, code->slowest_row));
	if ((finding = finding_list_propose(list, "lock", "Lock contention", (double)code->lock_waits, NO_ROW, index)))
		g_string_printf(finding->text,
		                "In %s, threads lose a total of %s to locks and to critical and ordered sections.",
		                phrase_code(list->phrases, index), phrase_time(list->phrases, finding->cost));
	if ((finding = finding_list_propose(list, "openmp", "OpenMP synchronisation", (double)code->overhead, NO_ROW,
	                                    index)))
		g_string_printf(finding->text,
		                "In %s, run %" PRIu64 " times, threads spend a total of %s in forks, barriers, joins "
		                "and scheduling, beyond what uneven totals of work explain.",
		                phrase_code(list->phrases, index), code->executions,
		                phrase_time(list->phrases, finding->cost));
}

static void find_serial_code(struct finding_list *list)
{
	const struct time_use *use = list->use;
	double cost = 0, serial = 0, teams = 0;
	for (uint32_t row = 0, last_task = UINT32_MAX; row < list->trace->row_count; row++) {
		const struct thread_time *thread = &use->threads[row];
		if (!list->trace->rows[row].thread || !thread->in_openmp)
			continue;
		cost += (double)use->tasks[thread->task].serial;
		serial += thread->task != last_task ? (double)use->tasks[thread->task].serial : 0;
		teams += thread->task != last_task;
		last_task = thread->task;
	}
	uint32_t inside = 0, before = 0;
	double total = 0, before_any = 0;
	for (uint32_t i = 0; i < use->codes.count; i++) {
		const struct code_time *code = time_use_code(use, i);
		inside = code->serial > time_use_code(use, inside)->serial ? i : inside;
		before = code->serial_before > time_use_code(use, before)->serial_before ? i : before;
		total += (double)code->serial;
		before_any += (double)code->serial_before;
	}

	double longest_stretch = (double)time_use_code(use, before)->serial_before;
	bool is_before = longest_stretch >= total - before_any;
	struct finding *finding = finding_list_propose(list, "serial", "Serial code", cost, NO_ROW,
	                                               !inside && is_before ? before : inside);
	if (!finding)
		return;
	g_string_printf(finding->text,
	                "For %s, %.0f%% of the time, %s computes outside parallel regions while the others are idle.",
	                phrase_time(list->phrases, serial / teams), 100 * serial / teams / list->metrics->runtime,
	                teams > 1 ? "one thread of each rank" : "one thread");
	if (inside)
		g_string_append_printf(finding->text, " %.0f%% of that is in %s.",
		                       100 * (double)time_use_code(use, inside)->serial / total,
		                       phrase_code(list->phrases, inside));
	else if (is_before)
		g_string_append_printf(finding->text, " %.0f%% of that comes just before %s.",
		                       100 * longest_stretch / total, phrase_code(list->phrases, before));
	else
		g_string_append_printf(finding->text, " %.0f%% of that comes after the last parallel region.",
		                       100 * (total - before_any) / total);
}

static void find_other_losses(struct finding_list *list)
{
	double io = 0, accelerator = 0;
	for (uint32_t row = 0; row < list->trace->row_count; row++) {
		const struct thread_time *thread = &list->use->threads[row];
		io += metrics_is_worker(list->use, row) ? (double)thread->io : 0;
		accelerator += metrics_is_worker(list->use, row) ? (double)thread->times[ACTIVITY_ACCELERATOR] : 0;
	}
	struct finding *finding;
	if ((finding = finding_list_propose(list, "io", "Input and output", io, NO_ROW, 0)))
		g_string_printf(finding->text, "Threads spend a total of %s reading and writing.",
		                phrase_time(list->phrases, io));
	if ((finding = finding_list_propose(list, "accelerator", "Calls to the accelerator", accelerator, NO_ROW, 0)))
		g_string_printf(finding->text,
		                "Threads spend a total of %s in CUDA or OpenCL calls, waits for the device included; "
		                "the profile shows how busy it was.",
		                phrase_time(list->phrases, accelerator));
}

void thread_findings_add(struct finding_list *list, bool within_tasks)
{
	for (uint32_t code = 0; code < list->use->codes.count; code++)
		find_in_parallel_region(list, code);
	find_uneven_work(list, within_tasks);
	find_serial_code(list);
	find_other_losses(list);
}
