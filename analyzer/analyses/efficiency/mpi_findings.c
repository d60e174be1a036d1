/* mpi_findings.c: the time that ranks lose to each other. */
#include <inttypes.h>

#include "analyzer/analyses/efficiency/finding_list.h"
#include "analyzer/read/labels.h"

#define NEARLY_ALL 0.9

/* The largest wait of one rank for the messages of one other. The time that further ranks then wait for these two is
 * part of its cost. */
struct message_delay {
	const struct mpi_site *site;
	uint32_t sender, receiver;
	double time, passed_on;
};

/* While a rank waits in MPI, its other threads lose that time too. */
static double threads_per_caller(const struct finding_list *list)
{
	double callers = 0;
	for (uint32_t row = 0; row < list->trace->row_count; row++)
		callers += metrics_is_worker(list->use, row) &&
		           (!list->trace->rows[row].thread || list->use->threads[row].times[ACTIVITY_MPI]);
	return list->metrics->workers / callers;
}

static const char *describe_site(struct finding_list *list, const struct mpi_site *site, struct finding *finding)
{
	const char *call = phrase_label(list->phrases, site->type, site->value);
	struct label_location caller =
		label_location(labels_value(list->trace->labels, TYPE_CALLER_LINE, site->caller_line));
	if (*caller.text) {
		finding->location = caller;
		return phrase_printf(list->phrases, "%s (%s)", call, caller.text);
	}
	return site->code ? phrase_printf(list->phrases, "%s in %s", call, phrase_code(list->phrases, site->code))
	                  : call;
}

struct wait_parties {
	struct wait_blame culprit, victim;
	uint32_t victims;
};

static struct wait_parties find_parties(const struct waits *waits, const struct mpi_site *site, enum site_kind kind)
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

static struct message_delay find_delay(const struct finding_list *list)
{
	const struct waits *waits = list->use->waits;
	const struct mpi_site *largest = NULL;
	MAP_EACH (const struct mpi_site, site, &waits->sites)
		largest = !largest || site->waits[WAIT_LATE_SENDER] > largest->waits[WAIT_LATE_SENDER] ? site : largest;
	if (!largest)
		return (struct message_delay){0};
	struct wait_parties parties = find_parties(waits, largest, WAIT_LATE_SENDER);
	double time = (double)largest->waits[WAIT_LATE_SENDER];
	if ((double)MIN(parties.culprit.caused, parties.victim.suffered) > NEARLY_ALL * time)
		return (struct message_delay){largest, (uint32_t)parties.culprit.key.minor,
		                              (uint32_t)parties.victim.key.minor, time, 0};
	return (struct message_delay){0};
}

/* If `culprit` is one of the delay's two ranks, charges the other ranks' wait for it to the delay. Returns the rest. */
static double pass_to_delay(const struct finding_list *list, struct message_delay *delay, double wait, uint32_t culprit)
{
	double most = delay->time * (list->metrics->ranks - 2.0) - delay->passed_on;
	double part = delay->site && (culprit == delay->sender || culprit == delay->receiver) && most > wait / 2
	                      ? MIN(wait, most)
	                      : 0;
	delay->passed_on += part;
	return wait - part;
}

static void call_it_serial(struct finding_list *list, struct finding *finding)
{
	finding->kind = "serial";
	finding->title = phrase_printf(list->phrases, "Serial section on %s",
	                               phrase_rank(list->phrases, list->trace->rows[finding->row].task));
	g_string_append(finding->text, " No other rank shares that work, which makes it the extreme of an imbalance.");
}

static void find_wait(struct finding_list *list, struct message_delay *delay, const struct mpi_site *site,
                      enum site_kind kind, double weight)
{
	static const struct {
		const char *kind, *title, *awaited;
	} forms[WAIT_COUNT] = {
		[WAIT_LATE_SENDER] = {"late_sender", "Late sender", "to send"},
		[WAIT_LATE_RECEIVER] = {"late_receiver", "Late receiver", "to receive"},
		[WAIT_COLLECTIVE] = {"imbalance", "Load imbalance between ranks", "to arrive"},
		[WAIT_SERIAL] = {"imbalance", "Load imbalance between ranks", "to arrive"},
	};
	double wait = (double)site->waits[kind];
	double whole =
		kind >= WAIT_COLLECTIVE ? (double)(site->waits[WAIT_COLLECTIVE] + site->waits[WAIT_SERIAL]) : wait;
	double passed_on = kind == WAIT_LATE_SENDER && site == delay->site ? delay->passed_on : 0;
	if (!finding_list_matters(list, weight * (whole + passed_on)))
		return;
	struct wait_parties parties = find_parties(list->use->waits, site, kind);
	uint32_t culprit = (uint32_t)parties.culprit.key.minor;
	double own = kind >= WAIT_COLLECTIVE ? pass_to_delay(list, delay, whole, culprit) : whole;
	struct finding *finding = finding_list_propose(list, forms[kind].kind, forms[kind].title,
	                                               weight * (own + passed_on), NO_ROW, site->code);
	if (!finding)
		return;

	double blame = (double)parties.culprit.caused / wait;
	bool one_victim = (double)parties.victim.suffered > NEARLY_ALL * wait;
	finding->row = list->trace->tasks[culprit].first_row;
	g_string_printf(finding->text, "%s %s in %s for ",
	                one_victim ? phrase_printf(list->phrases, "Rank %" PRIu64 " waits", parties.victim.key.minor)
	                           : phrase_printf(list->phrases, "%u ranks wait a total of", parties.victims),
	                phrase_time(list->phrases, whole), describe_site(list, site, finding));
	if (blame > NEARLY_ALL)
		g_string_append_printf(finding->text, "%s %s.", phrase_rank(list->phrases, culprit),
		                       forms[kind].awaited);
	else
		g_string_append_printf(finding->text, "others %s; %s is late most, causing %.0f%% of it.",
		                       forms[kind].awaited, phrase_rank(list->phrases, culprit), 100 * blame);

	struct excess_work excess =
		finding_list_explain(list, finding, true, (double)parties.culprit.caused / MAX(parties.victims, 1));
	if (excess.time > 0 && kind < WAIT_COLLECTIVE)
		g_string_append(finding->text, " That imbalance makes it late.");
	if (passed_on > 0)
		g_string_append_printf(finding->text, " The other ranks then wait %s for these two.",
		                       phrase_time(list->phrases, passed_on));
	if (kind >= WAIT_COLLECTIVE && blame > 0.8 && (kind == WAIT_SERIAL || excess.alone))
		call_it_serial(list, finding);
}

static void find_transfer(struct finding_list *list, const struct mpi_site *site, double weight)
{
	double time = (double)site->time;
	for (enum site_kind kind = 0; kind < WAIT_COUNT; kind++)
		time -= (double)site->waits[kind];
	bool starts_or_ends = site->value == MPI_VALUE_INIT || site->value == MPI_VALUE_FINALIZE;
	struct finding *finding =
		starts_or_ends ? NULL : finding_list_propose(list, "mpi", NULL, weight * time, NO_ROW, site->code);
	if (!finding)
		return;
	finding->title =
		phrase_printf(list->phrases, "Cost of %s", phrase_label(list->phrases, site->type, site->value));
	g_string_printf(finding->text,
	                "%" PRIu64
	                " calls of %s take %s, or %s each, beyond any wait for a partner that the trace shows.",
	                site->calls, describe_site(list, site, finding), phrase_time(list->phrases, time),
	                phrase_time(list->phrases, time / (double)site->calls));
}

/* Ranks that reach the end, or leave the region, before the last one does. */
static void find_early_finishers(struct finding_list *list, struct message_delay *delay)
{
	const struct time_use *use = list->use;
	double sum = 0, latest = 0, count = 0;
	uint32_t last = 0;
	for (uint32_t task = 0; task < list->trace->task_count; task++) {
		uint32_t row = list->trace->tasks[task].first_row;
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
	double cost = pass_to_delay(list, delay, wait, list->trace->rows[last].task) * list->metrics->workers /
	              list->metrics->ranks;
	struct finding *finding =
		finding_list_propose(list, "imbalance", "Load imbalance between ranks", cost, last, 0);
	if (!finding)
		return;
	g_string_printf(finding->text, "The other ranks %s a total of %s %s %s.", use->region ? "spend" : "finish",
	                phrase_time(list->phrases, wait), use->region ? "less in the region than" : "before",
	                phrase_rank(list->phrases, list->trace->rows[last].task));
	if (finding_list_explain(list, finding, true, wait / (count - 1)).alone)
		call_it_serial(list, finding);
}

void mpi_findings_add(struct finding_list *list, bool compares_ends)
{
	const struct map *sites = &list->use->waits->sites;
	double weight = threads_per_caller(list);
	struct message_delay delay = find_delay(list);
	if (compares_ends)
		find_early_finishers(list, &delay);
	/* A collective's two kinds of wait are one finding, named after the longer. */
	MAP_EACH (const struct mpi_site, site, sites)
		find_wait(list, &delay, site,
		          site->waits[WAIT_SERIAL] > site->waits[WAIT_COLLECTIVE] ? WAIT_SERIAL : WAIT_COLLECTIVE,
		          weight);
	MAP_EACH (const struct mpi_site, site, sites) {
		find_wait(list, &delay, site, WAIT_LATE_SENDER, weight);
		find_wait(list, &delay, site, WAIT_LATE_RECEIVER, weight);
		find_transfer(list, site, weight);
	}
}
