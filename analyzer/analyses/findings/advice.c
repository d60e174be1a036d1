#include "analyzer/analyses/findings/advice.h"

#include "analyzer/analyses/findings/naming.h"
#include "analyzer/analyses/findings/surplus.h"
#include "analyzer/analyses/wording.h"

/* An imbalance stays on the same ranks or threads if their totals explain this share of its gain. */
#define LASTING_SHARE 0.5

#define ONE_AT_A_TIME_SHARE 0.94

/* Code without a name is taken to be one rank's alone if that has this share of it. */
#define SOLE_SHARE 0.99

/* A finding, while it is written. */
struct draft {
	const struct graph *graph;
	const struct remedy *remedy;
	struct blame blame;
	struct advice advice;
	const struct series *series;
	uint32_t place;     /* that the finding's region and location name */
	const char *change; /* the subject of "would shorten the run" */
};

static const char *time_text(double time)
{
	return wording_time((uint64_t)CLAMP(time, 0, 0x1p62));
}

static const char *work_name(const struct draft *draft)
{
	return naming_group(draft->graph, &draft->remedy->group, "the program's own code");
}

/* Such as ", most of all in MPI_Wait (a.c:3)". */
static const char *where_seen(const struct draft *draft)
{
	return draft->blame.worst
	               ? intern_format(", longest in %s", naming_code(draft->graph, draft->blame.worst->seen_in))
	               : "";
}

static const char *late_rank_name(const struct draft *draft, const char *otherwise)
{
	return draft->blame.late_rank == NO_RANK ? otherwise : intern_format("rank %u", draft->blame.late_rank);
}

static void say(struct draft *draft, const char *kind, const char *title, const char *cause, const char *change)
{
	draft->advice.kind = kind;
	draft->advice.title = title;
	draft->advice.text = wording_capital(cause);
	draft->change = change;
}

/* Whether balancing gains all that it can, so that only one works at a time. */
static bool is_one_at_a_time(const struct draft *draft, const struct spread *spread)
{
	return draft->remedy->gain_alone >= ONE_AT_A_TIME_SHARE * (spread->sum - spread->mean);
}

static bool is_lasting(const struct draft *draft, const struct spread *spread)
{
	return spread->most - spread->mean >= LASTING_SHARE * draft->remedy->gain_alone;
}

static void advise_sole_rank(struct draft *draft)
{
	const struct spread *ranks = &draft->blame.ranks;
	/* One rank may wait for the message, and all the others for those two. */
	bool sends = draft->blame.late_sends * (ranks->count - 1) > draft->blame.waits / 2;
	say(draft, sends ? "late_sender" : "serial",
	    sends ? "Late sender" : intern_format("Serial section on rank %u", ranks->largest),
	    intern_format("only rank %u works in %s, for %s, and other ranks wait for it%s.", ranks->largest,
	                  work_name(draft), time_text(ranks->most), where_seen(draft)),
	    "Sharing that work among all ranks");
}

static void advise_ranks(struct draft *draft)
{
	const struct spread *ranks = &draft->blame.ranks;
	const char *title = "Load imbalance between ranks";
	bool is_unnamed = draft->graph->places.items[draft->place].kind <= CODE_BEFORE, several = ranks->heavy->len > 1;
	draft->advice.rank = ranks->largest;
	if (ranks->working == 1 || (is_unnamed && ranks->most >= SOLE_SHARE * ranks->sum)) {
		advise_sole_rank(draft);
	} else if (is_lasting(draft, ranks)) {
		say(draft, "imbalance", title,
		    intern_format("%s %s %s longer than the average %s in %s, and the others wait%s.",
		                  wording_ranks(ranks->heavy), several ? "spend up to" : "spends",
		                  time_text(ranks->most - ranks->mean),
		                  ranks->sharers < ranks->count
		                          ? intern_format("of the %u ranks that work", ranks->sharers)
		                          : "rank",
		                  work_name(draft), where_seen(draft)),
		    ranks->sharers < ranks->count ? "Spreading that work evenly over those ranks"
		                                  : "Spreading that work evenly over the ranks");
	} else if (is_one_at_a_time(draft, ranks)) {
		draft->advice.rank = NO_RANK;
		say(draft, "serialisation", "Serialisation",
		    intern_format("the ranks take turns in %s, and each waits for the others%s.", work_name(draft),
		                  where_seen(draft)),
		    "Letting them work at the same time");
	} else {
		draft->advice.rank = NO_RANK;
		say(draft, "imbalance", "Load imbalance that moves between ranks",
		    intern_format(
			    "in each step another rank is slowest in %s, and the others wait%s. The totals are nearly "
			    "even, so "
			    "no fixed distribution helps; if the steps have equal work, this is the machine's noise.",
			    work_name(draft), where_seen(draft)),
		    "Evening out each step, or synchronising less often,");
	}
}

static void advise_threads(struct draft *draft)
{
	const struct spread *threads = &draft->blame.threads;
	uint32_t construct = naming_construct(draft->graph, draft->place);
	const struct graph_code *code = graph_code(draft->graph, draft->graph->places.items[construct].code);
	bool in_task = naming_is_in_task(draft->graph, draft->place),
	     in_loop = code->kind == CODE_LOOP && code->value == WORKSHARING_LOOP;
	const char *change =
		in_task ? "Evening that out, with smaller tasks or the longest ones first,"
		: in_loop && threads->busy < threads->sharers
			? "Giving every thread some of it, as with collapse or smaller chunks,"
		: in_loop ? "Evening that out, as with schedule(dynamic) or small chunks,"
		: code->kind == CODE_PARALLEL || code->kind == CODE_BEFORE
			? "Spreading that work evenly over the threads, as with schedule(dynamic) if it is a loop,"
			: "Spreading that work evenly over the threads";
	const char *of_rank = draft->blame.ranks.count > 1 ? intern_format(" of rank %u", draft->blame.path_rank) : "";
	draft->advice.rank = draft->blame.path_rank;
	draft->advice.location = construct && !in_task ? naming_line(draft->graph, construct) : "";
	if (in_task && is_one_at_a_time(draft, threads))
		say(draft, "serialisation", "Tasks that run one at a time",
		    intern_format("only one task%s at a time works in %s, for %s, and the team waits.", of_rank,
		                  work_name(draft), time_text(threads->sum)),
		    "Loosening the tasks' dependences or splitting them, so that all threads have work,");
	else if (!in_task && !in_loop && draft->remedy->change.share_alone >= NEARLY_ALL)
		say(draft, "serial", "Serial code in a parallel region",
		    intern_format("only one thread%s at a time works in %s, for %s, and its team waits.", of_rank,
		                  work_name(draft), time_text(threads->sum)),
		    "Sharing that work among the threads");
	else if (is_lasting(draft, threads))
		say(draft, "imbalance", "Load imbalance between threads",
		    intern_format("thread %u%s spends %s longer than the average thread in %s, and its team waits.",
		                  threads->largest, of_rank, time_text(threads->most - threads->mean),
		                  work_name(draft)),
		    change);
	else
		say(draft, "imbalance", "Load imbalance between threads",
		    intern_format("each time, another thread%s is slowest in %s, and its team waits.", of_rank,
		                  work_name(draft)),
		    change);
}

static void advise_parallel(struct draft *draft)
{
	say(draft, "serial", "Serial code",
	    intern_format("one thread works for %s in %s, outside parallel regions, while the others are idle.",
	                  time_text(draft->remedy->group.weight),
	                  naming_group(draft->graph, &draft->remedy->group, "several places")),
	    "Sharing that work among the threads");
}

static void advise_sending(struct draft *draft)
{
	draft->advice.rank =
		draft->blame.ranks.working == 1 || draft->blame.ranks.count == 1 ? draft->blame.ranks.largest : NO_RANK;
	const char *work = naming_group(draft->graph, &draft->remedy->group, "the work");
	if (draft->blame.worst && draft->blame.worst->kind == WAIT_TASK)
		say(draft, "serialisation", "Serialisation",
		    intern_format("threads wait %s in all for %s, which runs one piece after another.",
		                  time_text(draft->blame.waits), work),
		    "Loosening the dependences, so that the pieces run at the same time,");
	else
		say(draft, "serialisation", "Serialisation",
		    intern_format(
			    "messages leave only after %s, and their receivers wait %s in all%s. Balancing does not "
			    "mend that.",
			    work, time_text(draft->blame.waits), where_seen(draft)),
		    "Letting the ranks work at the same time, by sending first what others need or by a pipeline of "
		    "smaller pieces,");
}

static void advise_lock(struct draft *draft, const char *locks, const char *time)
{
	const struct graph_code *lock =
		graph_code(draft->graph, draft->graph->places.items[draft->remedy->group.parts->place].code);
	bool of_window = lock->kind == CODE_MPI;
	say(draft, "lock", "Lock contention",
	    intern_format("%s wait %s in all for %s, while its holder is in %s.", of_window ? "ranks" : "threads", time,
	                  locks, naming_code(draft->graph, naming_own_place(draft->graph, draft->place))),
	    of_window ? "Moving that work out of the lock, or a shared lock with MPI_Accumulate,"
	    : lock->type == TYPE_OMP_ORDERED
	            ? "Moving that work out of the ordered section"
	            : "Moving that work out of the lock, or giving each thread data of its own as in a reduction,");
}

/* For the remedies whose group has the places that wait. */
static void advise_waits(struct draft *draft)
{
	const char *calls = naming_group(draft->graph, &draft->remedy->group, "several calls"),
		   *time = time_text(draft->remedy->group.weight),
		   *work = draft->blame.worst ? naming_place(draft->graph, draft->blame.late_place) : "other work";
	draft->advice.rank = draft->blame.late_rank;
	draft->place = draft->blame.worst ? draft->blame.late_place : draft->place;
	switch (draft->remedy->kind) {
	case REMEDY_PROGRESS:
		say(draft, "progress", "No progress outside MPI",
		    intern_format("%s has started its side of a transfer, but stays outside MPI in %s, so the transfer "
		                  "stands still. "
		                  "Its partners wait %s in %s.",
		                  late_rank_name(draft, "a rank"), work, time, calls),
		    "Completing the request earlier, calling MPI_Test during that work, or turning on MPI's progress "
		    "thread");
		break;
	case REMEDY_RECEIVE_EARLIER:
		say(draft, "late_receiver", "Late receiver",
		    intern_format("%s posts its receives only after %s, and the senders wait %s in %s.",
		                  late_rank_name(draft, "each receiver"), work, time, calls),
		    "Posting the receives first with MPI_Irecv, or sending with MPI_Isend and waiting later,");
		break;
	case REMEDY_UNLOCK:
		advise_lock(draft, calls, time);
		break;
	default:
		say(draft, "accelerator", "Waiting for the device",
		    intern_format("the host waits %s in %s, mostly for %s, and the device is idle at other times.",
		                  time, calls, work),
		    "Queueing the device's work early, and doing the host's meanwhile,");
	}
}

static void advise_costs(struct draft *draft)
{
	const struct place_group *group = &draft->remedy->group;
	const char *time = time_text(group->weight);
	switch (draft->remedy->kind) {
	case REMEDY_LESS_MPI:
		say(draft, "mpi", "Cost of MPI",
		    intern_format(
			    "%s of the critical path is in %s, beyond any wait for a partner that the trace shows.",
			    time, naming_group(draft->graph, group, "MPI calls")),
		    "Fewer calls, less data, or overlapping the transfers with work");
		break;
	case REMEDY_LESS_OPENMP:
		say(draft, "openmp", "Cost of managing threads",
		    intern_format("%s of the critical path is in %s, beyond any wait for a late thread.", time,
		                  naming_group(draft->graph, group, "forks, barriers and scheduling")),
		    "Fewer and larger regions, chunks or tasks, or nowait where it is safe,");
		break;
	case REMEDY_LESS_IO:
		say(draft, "io", "Input and output",
		    intern_format("%s of the critical path is in %s.", time,
		                  naming_group(draft->graph, group, "input and output")),
		    "Less data, larger requests, or overlapping them with work");
		break;
	case REMEDY_LESS_OFFLOAD:
		say(draft, "accelerator", "Cost of offloading",
		    intern_format("%s of the critical path is in %s.", time,
		                  naming_group(draft->graph, group, "transfers and calls to the device")),
		    "Keeping the data on the device, or fewer and larger launches,");
		break;
	case REMEDY_REUSE_MEMORY:
		say(draft, "memory", "Cost of allocating memory",
		    intern_format("%s of the critical path is in malloc, free and their like%s. The "
		                  "first touch of each new page costs more; MALLOC_TRIM_THRESHOLD_ and "
		                  "MALLOC_MMAP_THRESHOLD_ make glibc keep large blocks.",
		                  time,
		                  naming_own_place(draft->graph, group->parts->place)
		                          ? intern_format(", longest in calls from %s",
		                                          naming_place(draft->graph, group->parts->place))
		                          : ""),
		    "Reusing that memory");
		break;
	case REMEDY_SCALE:
		say(draft, "computation", "Computation that does not scale",
		    intern_format("all threads together work %s longer in %s than the run on %u %s would suggest.",
		                  time, work_name(draft), draft->series->threads,
		                  draft->series->threads > 1 ? "threads" : "thread"),
		    "Removing that growth, which comes from repeated work, halos, or shared caches and memory,");
		break;
	default:
		say(draft, "computation", "Computation",
		    intern_format("%s of the critical path is in %s.", time, work_name(draft)),
		    "Making that code twice as fast");
	}
}

static const char *describe_gain(const struct draft *draft)
{
	const struct remedy *remedy = draft->remedy;
	bool is_bound = remedy->kind >= REMEDY_OVERLAP_DEVICE && remedy->kind <= REMEDY_LESS_OFFLOAD;
	const char *bound = is_bound ? "up to " : remedy->kind == REMEDY_REUSE_MEMORY ? "at least " : "";
	bool overlaps = remedy->gain < 0.9 * remedy->gain_alone;
	return intern_format(
		"%s would shorten the run by %s%s (%.0f%%)%s.", draft->change, bound, time_text(remedy->gain),
		100 * remedy->gain / (double)graph_runtime(draft->graph),
		overlaps ? intern_format(" beyond the other findings, or by %s alone", time_text(remedy->gain_alone))
			 : "");
}

struct advice advice_write(const struct evidence *evidence, struct remedy *remedy)
{
	const struct place_group *group = &remedy->group;
	struct draft draft = {evidence->graph, remedy, blame_find(evidence, remedy), .advice.location = "",
	                      .series = evidence->series};
	const struct spread *ranks = &draft.blame.ranks;
	const struct spread *balanced = remedy->kind == REMEDY_BALANCE_RANKS ? ranks : &draft.blame.threads;
	if (remedy->weights && is_lasting(&draft, balanced))
		surplus_name_group(draft.graph, &draft.blame, remedy);
	draft.place = group->top ? group->top : group->parts->place;
	const struct cause *worst = draft.blame.worst;
	const struct path_place *longest = &evidence->path.places[group->parts->place];
	draft.advice.rank = ranks->most >= NEARLY_ALL * ranks->sum ? ranks->largest : NO_RANK;
	draft.advice.worst =
		worst ? (struct time_window){worst->from, worst->to} : (struct time_window){longest->from, longest->to};
	static void (*const advisers[])(struct draft *) = {
		[REMEDY_BALANCE_RANKS] = advise_ranks,
		[REMEDY_BALANCE_THREADS] = advise_threads,
		[REMEDY_PARALLELISE] = advise_parallel,
		[REMEDY_SEND_EARLIER] = advise_sending,
		[REMEDY_PROGRESS... REMEDY_OVERLAP_DEVICE] = advise_waits,
		[REMEDY_LESS_MPI... REMEDY_SPEED_UP] = advise_costs,
	};
	advisers[remedy->kind](&draft);

	uint32_t place = naming_own_place(draft.graph, draft.place);
	draft.advice.region = place ? naming_label(draft.graph, place) : NULL;
	draft.advice.location = *draft.advice.location ? draft.advice.location : naming_line(draft.graph, place);
	const char *parts = remedy->kind == REMEDY_REUSE_MEMORY ? "" : naming_parts(draft.graph, group);
	draft.advice.text = intern_format("%s%s %s", draft.advice.text, parts, describe_gain(&draft));
	blame_clear(&draft.blame);
	return draft.advice;
}
