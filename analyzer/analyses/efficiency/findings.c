#include "analyzer/analyses/efficiency/findings.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/analyses/view.h"
#include "base/units.h"
#include "events/label.h"
#include "events/types.h"

enum { MAX_FINDINGS = 5, LEAST_PART_OF_FIRST = 25 };
#define NO_ROW UINT32_MAX
#define SMALLEST_SHARE 0.002
#define NEARLY_ALL 0.9

struct finding {
	const char *kind;
	double cost;
	uint32_t row;  /* who is late or overloaded, or NO_ROW */
	uint32_t code; /* where to look; 0 if that is not known */
	struct label_location location;
	const char *title;
	GString *text;
};

/* The largest wait of one rank for the messages of one other. Ranks that wait for those two in turn are its cost too. */
struct message_delay {
	const struct mpi_site *site;
	uint32_t sender, receiver;
	double time, passed_on;
};

struct finding_search {
	const struct time_use *use;
	const struct trace *trace;
	const struct metrics *metrics;
	struct finding best[MAX_FINDINGS];
	size_t count;
	struct message_delay delay;
	GStringChunk *words; /* the parts of sentences */
};

G_GNUC_PRINTF(2, 3) static const char *words(struct finding_search *finder, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *text = g_strdup_vprintf(format, values);
	va_end(values);
	return g_string_chunk_insert(finder->words, text);
}

static const char *time_words(struct finding_search *finder, double time)
{
	return words(finder, "%s", units_time((uint64_t)CLAMP(time, 0, 0x1p62)).text);
}

static const char *label_words(struct finding_search *finder, uint32_t type, int64_t value)
{
	g_autofree char *label = view_label(finder->trace, type, value);
	return labels_value(finder->trace->labels, type, value)
	               ? words(finder, "%s", label)
	               : words(finder, "%s %s", type_is_mpi_call(type) ? "MPI call" : "region", label);
}

static const char *rank_words(struct finding_search *finder, uint32_t task)
{
	return words(finder, "rank %u (task %u)", task, task + 1);
}

static const char *thread_words(struct finding_search *finder, uint32_t index)
{
	const struct trace_row *row = &finder->trace->rows[index];
	return words(finder, "thread %u of rank %u (%s)", row->thread, row->task, row->name);
}

static struct label_location code_location(const struct finding_search *finder, uint32_t index)
{
	const struct code_time *code = time_use_code(finder->use, index);
	return label_location(
		labels_value(finder->trace->labels, type_row((uint32_t)code->key.major)->line_type, code->line));
}

static const char *code_name(struct finding_search *finder, uint32_t index)
{
	const struct code_time *code = time_use_code(finder->use, index);
	return index ? label_words(finder, (uint32_t)code->key.major, (int64_t)code->key.minor) : "a parallel region";
}

static const char *code_words(struct finding_search *finder, uint32_t index)
{
	const char *name = code_name(finder, index);
	struct label_location location = code_location(finder, index);
	if (!index || strstr(name, "(parallel at ") || (*location.text && strstr(name, location.text)))
		return name;
	bool parallel = (uint32_t)time_use_code(finder->use, index)->key.major == TYPE_OMP_FUNCTION;
	return words(finder, "%s'%s'%s", parallel ? "the parallel region of " : "", name,
	             *location.text ? words(finder, " (%s)", location.text) : "");
}

static bool matters(const struct finding_search *finder, double cost)
{
	return cost > SMALLEST_SHARE * finder->metrics->runtime * finder->metrics->workers;
}

/* Returns the place for a new finding, or NULL if it is too small to be among the largest. */
static struct finding *propose(struct finding_search *finder, const char *kind, double cost, uint32_t row,
                               uint32_t code)
{
	bool outdone = finder->count == MAX_FINDINGS && cost <= finder->best[MAX_FINDINGS - 1].cost;
	if (outdone || !matters(finder, cost))
		return NULL;
	if (finder->count == MAX_FINDINGS)
		g_string_free(finder->best[--finder->count].text, TRUE);
	size_t place = finder->count++;
	for (; place && finder->best[place - 1].cost < cost; place--)
		finder->best[place] = finder->best[place - 1];
	finder->best[place] =
		(struct finding){kind, cost, row, code, code_location(finder, code), NULL, g_string_new(NULL)};
	return &finder->best[place];
}

static bool is_throttled(const struct finding_search *finder, const struct code_time *code)
{
	const struct pcf_labels *labels = finder->trace->labels;
	const char *name = code->key.major == TYPE_USER_FUNCTION
	                           ? labels_value(labels, TYPE_USER_FUNCTION, (int64_t)code->key.minor)
	                           : NULL;
	MAP_EACH (const struct map_key, throttled, &finder->use->throttled)
		if (name &&
		    g_strcmp0(name, labels_value(labels, TYPE_THROTTLED_FUNCTION, (int64_t)throttled->minor)) == 0)
			return true;
	return false;
}

/* The code in which a row works longest beyond the mean of its peers. */
struct excess_work {
	uint32_t code;
	double time;
	bool alone; /* no peer runs it at all */
};

/* A first thread's peers are the other first threads if `among_ranks`, else they are the other workers. */
static struct excess_work find_excess(const struct finding_search *finder, uint32_t row, bool among_ranks)
{
	const struct time_use *use = finder->use;
	double *own = g_new0(double, use->codes.count), *others = g_new0(double, use->codes.count);
	double peers = (among_ranks ? finder->metrics->ranks : finder->metrics->workers) - 1.0;
	MAP_EACH (const struct code_work, work, &use->works) {
		uint32_t worker = (uint32_t)work->key.major;
		if (worker == row)
			own[work->key.minor] += (double)work->useful;
		else if (metrics_is_worker(use, worker) && !(among_ranks && finder->trace->rows[worker].thread))
			others[work->key.minor] += (double)work->useful;
	}

	struct excess_work excess = {0};
	for (uint32_t code = 0; code < use->codes.count; code++) {
		double time = own[code] - others[code] / peers;
		if (time > excess.time && !is_throttled(finder, time_use_code(use, code)))
			excess = (struct excess_work){code, time, code && others[code] == 0};
	}
	g_free(own);
	g_free(others);
	return excess;
}

/* Says where the late one's extra work is, if that explains a fair part of the `wait` of one who waits for it. */
static struct excess_work explain(struct finding_search *finder, struct finding *finding, bool among_ranks, double wait)
{
	struct excess_work excess = find_excess(finder, finding->row, among_ranks);
	if (excess.time < wait / 4)
		return (struct excess_work){0};
	g_string_append_printf(finding->text, " It computes %s longer than the others",
	                       time_words(finder, excess.time));
	if (excess.code) {
		g_string_append_printf(finding->text, " in %s", code_words(finder, excess.code));
		finding->code = excess.code;
		finding->location = code_location(finder, excess.code);
	}
	g_string_append_c(finding->text, '.');
	return excess;
}

/* While a rank waits in MPI, so do its threads. */
static double threads_per_caller(const struct finding_search *finder)
{
	double callers = 0;
	for (uint32_t row = 0; row < finder->trace->row_count; row++)
		callers += metrics_is_worker(finder->use, row) &&
		           (!finder->trace->rows[row].thread || finder->use->threads[row].times[ACTIVITY_MPI]);
	return finder->metrics->workers / callers;
}

static const char *site_words(struct finding_search *finder, const struct mpi_site *site, struct finding *finding)
{
	const char *call = label_words(finder, site->type, site->value);
	struct label_location caller =
		label_location(labels_value(finder->trace->labels, TYPE_CALLER_LINE, site->caller_line));
	if (*caller.text) {
		finding->location = caller;
		return words(finder, "%s (%s)", call, caller.text);
	}
	return site->code ? words(finder, "%s in %s", call, code_words(finder, site->code)) : call;
}

struct wait_parties {
	struct wait_blame culprit, victim;
	uint32_t victims;
};

static struct wait_parties find_parties(const struct waits *waits, const struct mpi_site *site, enum wait_kind kind)
{
	uint64_t key = waits_blame_key(waits, site, kind);
	struct wait_parties parties = {0};
	MAP_EACH (const struct wait_blame, blame, &waits->blames) {
		if (blame->key.major != key)
			continue;
		parties.culprit = blame->caused > parties.culprit.caused ? *blame : parties.culprit;
		parties.victim = blame->suffered > parties.victim.suffered ? *blame : parties.victim;
		parties.victims += blame->suffered > 0;
	}
	return parties;
}

static void find_delay(struct finding_search *finder)
{
	const struct waits *waits = finder->use->waits;
	const struct mpi_site *largest = NULL;
	MAP_EACH (const struct mpi_site, site, &waits->sites)
		largest = !largest || site->waits[WAIT_LATE_SENDER] > largest->waits[WAIT_LATE_SENDER] ? site : largest;
	if (!largest)
		return;
	struct wait_parties parties = find_parties(waits, largest, WAIT_LATE_SENDER);
	double time = (double)largest->waits[WAIT_LATE_SENDER];
	if ((double)MIN(parties.culprit.caused, parties.victim.suffered) > NEARLY_ALL * time)
		finder->delay = (struct message_delay){largest, (uint32_t)parties.culprit.key.minor,
		                                       (uint32_t)parties.victim.key.minor, time, 0};
}

/* Returns what is left of a wait of the ranks for `culprit` once the delay has taken its part. */
static double pass_to_delay(struct finding_search *finder, double wait, uint32_t culprit)
{
	struct message_delay *delay = &finder->delay;
	double most = delay->time * (finder->metrics->ranks - 2.0) - delay->passed_on;
	double part = delay->site && (culprit == delay->sender || culprit == delay->receiver) && most > wait / 2
	                      ? MIN(wait, most)
	                      : 0;
	delay->passed_on += part;
	return wait - part;
}

static void call_it_serial(struct finding_search *finder, struct finding *finding)
{
	finding->kind = "serial";
	finding->title =
		words(finder, "Serial section on %s", rank_words(finder, finder->trace->rows[finding->row].task));
	g_string_append(finding->text, " No other rank shares that work, which makes it the extreme of an imbalance.");
}

static void find_wait(struct finding_search *finder, const struct mpi_site *site, enum wait_kind kind, double weight)
{
	static const struct {
		const char *kind, *title, *deed;
	} forms[WAIT_COUNT] = {
		[WAIT_LATE_SENDER] = {"late_sender", "Late sender", "to send"},
		[WAIT_LATE_RECEIVER] = {"late_receiver", "Late receiver", "to receive"},
		[WAIT_COLLECTIVE] = {"imbalance", "Load imbalance between ranks", "to arrive"},
		[WAIT_SERIAL] = {"imbalance", "Load imbalance between ranks", "to arrive"},
	};
	double wait = (double)site->waits[kind];
	double whole =
		kind >= WAIT_COLLECTIVE ? (double)(site->waits[WAIT_COLLECTIVE] + site->waits[WAIT_SERIAL]) : wait;
	double passed_on = kind == WAIT_LATE_SENDER && site == finder->delay.site ? finder->delay.passed_on : 0;
	if (!matters(finder, weight * (whole + passed_on)))
		return;
	struct wait_parties parties = find_parties(finder->use->waits, site, kind);
	uint32_t culprit = (uint32_t)parties.culprit.key.minor;
	double own = kind >= WAIT_COLLECTIVE ? pass_to_delay(finder, whole, culprit) : whole;
	struct finding *finding = propose(finder, forms[kind].kind, weight * (own + passed_on), NO_ROW, site->code);
	if (!finding)
		return;

	double blame = (double)parties.culprit.caused / wait;
	bool one_victim = (double)parties.victim.suffered > NEARLY_ALL * wait;
	finding->row = finder->trace->tasks[culprit].first_row;
	finding->title = forms[kind].title;
	g_string_printf(finding->text, "%s %s in %s for ",
	                one_victim ? words(finder, "Rank %" PRIu64 " waits", parties.victim.key.minor)
	                           : words(finder, "%u ranks wait a total of", parties.victims),
	                time_words(finder, whole), site_words(finder, site, finding));
	if (blame > NEARLY_ALL)
		g_string_append_printf(finding->text, "%s %s.", rank_words(finder, culprit), forms[kind].deed);
	else
		g_string_append_printf(finding->text, "others %s; %s is late most, causing %.0f%% of it.",
		                       forms[kind].deed, rank_words(finder, culprit), 100 * blame);

	struct excess_work excess =
		explain(finder, finding, true, (double)parties.culprit.caused / MAX(parties.victims, 1));
	if (excess.time > 0 && kind < WAIT_COLLECTIVE)
		g_string_append(finding->text, " That imbalance makes it late.");
	if (passed_on > 0)
		g_string_append_printf(finding->text, " The other ranks then wait %s for these two.",
		                       time_words(finder, passed_on));
	if (kind >= WAIT_COLLECTIVE && blame > 0.8 && (kind == WAIT_SERIAL || excess.alone))
		call_it_serial(finder, finding);
}

static void find_transfer(struct finding_search *finder, const struct mpi_site *site, double weight)
{
	double time = (double)site->time;
	for (enum wait_kind kind = 0; kind < WAIT_COUNT; kind++)
		time -= (double)site->waits[kind];
	bool starts_or_ends = site->value == MPI_VALUE_INIT || site->value == MPI_VALUE_FINALIZE;
	struct finding *finding = starts_or_ends ? NULL : propose(finder, "mpi", weight * time, NO_ROW, site->code);
	if (!finding)
		return;
	finding->title = words(finder, "Cost of %s", label_words(finder, site->type, site->value));
	g_string_printf(finding->text,
	                "%" PRIu64
	                " calls of %s take %s, or %s each, beyond any wait for a partner that the trace shows.",
	                site->calls, site_words(finder, site, finding), time_words(finder, time),
	                time_words(finder, time / (double)site->calls));
}

/* Ranks that reach the end, or leave the region, before the last one does. */
static void find_early_finishers(struct finding_search *finder)
{
	const struct time_use *use = finder->use;
	double sum = 0, latest = 0, count = 0;
	uint32_t last = 0;
	for (uint32_t task = 0; task < finder->trace->task_count; task++) {
		uint32_t row = finder->trace->tasks[task].first_row;
		const struct thread_time *thread = &use->threads[row];
		if (thread->cut_short || !metrics_is_worker(use, row))
			continue;
		double end = (double)(use->region                  ? use->tasks[task].elapsed
		                      : use->tasks[task].finalized ? use->tasks[task].finalized
		                                                   : thread->last_active);
		last = end > latest ? row : last;
		latest = MAX(latest, end);
		sum += end;
		count++;
	}

	double wait = count * latest - sum;
	struct finding *finding = propose(finder, "imbalance",
	                                  pass_to_delay(finder, wait, finder->trace->rows[last].task) *
	                                          finder->metrics->workers / finder->metrics->ranks,
	                                  last, 0);
	if (!finding)
		return;
	finding->title = "Load imbalance between ranks";
	g_string_printf(finding->text, "The other ranks %s a total of %s %s %s.", use->region ? "spend" : "finish",
	                time_words(finder, wait), use->region ? "less in the region than" : "before",
	                rank_words(finder, finder->trace->rows[last].task));
	if (explain(finder, finding, true, wait / (count - 1)).alone)
		call_it_serial(finder, finding);
}

/* Where nothing shows who waits for whom, the useful times alone are compared: among all workers, or within each task. */
static void find_uneven_work(struct finding_search *finder, bool within_tasks)
{
	const struct time_use *use = finder->use;
	double loss = 0, worst = 0, sum = 0, count = 0;
	uint32_t busiest = NO_ROW, culprit = NO_ROW;
	for (uint32_t row = 0; row < finder->trace->row_count; row++) {
		const struct thread_time *thread = &use->threads[row];
		if (metrics_is_worker(use, row) && !thread->cut_short &&
		    !(within_tasks && use->tasks[thread->task].has_openmp)) {
			busiest = count == 0 || thread->useful > use->threads[busiest].useful ? row : busiest;
			sum += (double)thread->useful;
			count++;
		}
		if (count == 0 ||
		    (row + 1 < finder->trace->row_count && (!within_tasks || finder->trace->rows[row + 1].thread)))
			continue;
		double gaps = count * (double)use->threads[busiest].useful - sum;
		culprit = gaps > worst ? busiest : culprit;
		worst = MAX(worst, gaps);
		loss += gaps;
		sum = count = 0;
	}

	struct finding *finding = propose(finder, "imbalance", loss, culprit, 0);
	if (!finding)
		return;
	bool ranks = finder->metrics->workers == finder->metrics->ranks;
	finding->title = ranks ? "Load imbalance between ranks" : "Load imbalance between threads";
	g_string_printf(finding->text, "The most work, %s, falls to %s.",
	                time_words(finder, (double)use->threads[culprit].useful),
	                ranks ? rank_words(finder, finder->trace->rows[culprit].task) : thread_words(finder, culprit));
	explain(finder, finding, false, loss / finder->metrics->workers);
}

static void find_in_parallel_region(struct finding_search *finder, uint32_t index)
{
	const struct code_time *code = time_use_code(finder->use, index);
	struct finding *finding;
	if ((finding = propose(finder, "imbalance", (double)code->imbalance, code->slowest_row, index))) {
		finding->title = "Load imbalance between threads";
		g_string_printf(
			finding->text,
			"In %s, threads wait a total of %s for the one with the most work; at its worst that is %s.",
			code_words(finder, index), time_words(finder, finding->cost),
			thread_words(finder, code->slowest_row));
	}
	if ((finding = propose(finder, "lock", (double)code->lock_waits, NO_ROW, index))) {
		finding->title = "Lock contention";
		g_string_printf(finding->text,
		                "In %s, threads lose a total of %s to locks and to critical and ordered sections.",
		                code_words(finder, index), time_words(finder, finding->cost));
	}
	if ((finding = propose(finder, "openmp", (double)code->overhead, NO_ROW, index))) {
		finding->title = "OpenMP synchronisation";
		g_string_printf(finding->text,
		                "In %s, run %" PRIu64 " times, threads spend a total of %s in forks, barriers, joins "
		                "and scheduling, beyond what uneven totals of work explain.",
		                code_words(finder, index), code->executions, time_words(finder, finding->cost));
	}
}

static void find_serial_code(struct finding_search *finder)
{
	const struct time_use *use = finder->use;
	double cost = 0, serial = 0, teams = 0;
	for (uint32_t row = 0, last_task = UINT32_MAX; row < finder->trace->row_count; row++) {
		const struct thread_time *thread = &use->threads[row];
		if (!finder->trace->rows[row].thread || !thread->in_openmp)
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
	struct finding *finding = propose(finder, "serial", cost, NO_ROW,
	                                  inside                                  ? inside
	                                  : longest_stretch >= total - before_any ? before
	                                                                          : 0);
	if (!finding)
		return;
	finding->title = "Serial code";
	g_string_printf(finding->text,
	                "For %s, %.0f%% of the time, %s computes outside parallel regions while the others are idle.",
	                time_words(finder, serial / teams), 100 * serial / teams / finder->metrics->runtime,
	                teams > 1 ? "one thread of each rank" : "one thread");
	if (inside)
		g_string_append_printf(finding->text, " %.0f%% of that is in %s.",
		                       100 * (double)time_use_code(use, inside)->serial / total,
		                       code_words(finder, inside));
	else if (longest_stretch >= total - before_any)
		g_string_append_printf(finding->text, " %.0f%% of that comes just before %s.",
		                       100 * longest_stretch / total, code_words(finder, before));
	else
		g_string_append_printf(finding->text, " %.0f%% of that comes after the last parallel region.",
		                       100 * (total - before_any) / total);
}

static void find_other_losses(struct finding_search *finder)
{
	double io = 0, accelerator = 0;
	for (uint32_t row = 0; row < finder->trace->row_count; row++) {
		const struct thread_time *thread = &finder->use->threads[row];
		io += metrics_is_worker(finder->use, row) ? (double)thread->io : 0;
		accelerator += metrics_is_worker(finder->use, row) ? (double)thread->times[ACTIVITY_ACCELERATOR] : 0;
	}
	struct finding *finding;
	if ((finding = propose(finder, "io", io, NO_ROW, 0))) {
		finding->title = "Input and output";
		g_string_printf(finding->text, "Threads spend a total of %s reading and writing.",
		                time_words(finder, io));
	}
	if ((finding = propose(finder, "accelerator", accelerator, NO_ROW, 0))) {
		finding->title = "Calls to the accelerator";
		g_string_printf(finding->text,
		                "Threads spend a total of %s in CUDA or OpenCL calls, waits for the device included; "
		                "the profile shows how busy it was.",
		                time_words(finder, accelerator));
	}
}

static void find_all(struct finding_search *finder)
{
	const struct time_use *use = finder->use;
	bool has_openmp = false, shows_waits = use->waits->sites.count && !use->has_bursts;
	for (uint32_t task = 0; task < finder->trace->task_count; task++)
		has_openmp |= use->tasks[task].has_openmp && !use->has_bursts;

	double weight = threads_per_caller(finder);
	find_delay(finder);
	if (shows_waits || has_openmp)
		find_early_finishers(finder);
	/* A collective's two kinds of wait are one finding, named after the longer. */
	MAP_EACH (const struct mpi_site, site, &use->waits->sites)
		find_wait(finder, site,
		          site->waits[WAIT_SERIAL] > site->waits[WAIT_COLLECTIVE] ? WAIT_SERIAL : WAIT_COLLECTIVE,
		          weight);
	MAP_EACH (const struct mpi_site, site, &use->waits->sites) {
		find_wait(finder, site, WAIT_LATE_SENDER, weight);
		find_wait(finder, site, WAIT_LATE_RECEIVER, weight);
		find_transfer(finder, site, weight);
	}
	for (uint32_t code = 0; code < use->codes.count; code++)
		find_in_parallel_region(finder, code);
	find_uneven_work(finder, shows_waits || has_openmp);
	find_serial_code(finder);
	find_other_losses(finder);
}

struct table findings_table(const struct time_use *use, const struct metrics *metrics)
{
	static const struct column columns[] = {
		{"kind", NULL, UNIT_NONE},  {"cost_ns", NULL, UNIT_TIME}, {"share", NULL, UNIT_FRACTION},
		{"rank", NULL, UNIT_NONE},  {"region", NULL, UNIT_NONE},  {"location", NULL, UNIT_NONE},
		{"title", NULL, UNIT_NONE}, {"text", NULL, UNIT_NONE},
	};
	struct finding_search finder = {
		.use = use, .trace = use->trace, .metrics = metrics, .words = g_string_chunk_new(1024)};
	find_all(&finder);

	struct table table = TABLE_OF(columns);
	for (struct finding *finding = finder.best; finding < finder.best + finder.count; finding++) {
		if (finding->cost < finder.best->cost / LEAST_PART_OF_FIRST)
			break;
		double share = finding->cost / metrics->runtime / metrics->workers;
		g_string_append_printf(finding->text, " Cost: %.1f%% of all the threads' time, worth %s of the run.",
		                       100 * share, time_words(&finder, share * metrics->runtime));
		table_text(&table, finding->kind);
		table_real(&table, finding->cost);
		table_real(&table, share);
		if (finding->row == NO_ROW)
			table_text(&table, NULL);
		else
			table_count(&table, use->trace->rows[finding->row].task);
		table_text(&table, finding->code ? code_name(&finder, finding->code) : NULL);
		table_text(&table, *finding->location.text ? finding->location.text : NULL);
		table_text(&table, finding->title);
		table_text(&table, finding->text->str);
	}
	for (size_t i = 0; i < finder.count; i++)
		g_string_free(finder.best[i].text, TRUE);
	g_string_chunk_free(finder.words);
	return table;
}
