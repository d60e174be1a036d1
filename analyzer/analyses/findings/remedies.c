#include "analyzer/analyses/findings/remedies.h"

#include "analyzer/analyses/findings/naming.h"

#define BIT(number) (1U << (number))
#define BETWEEN_RANKS (BIT(WAIT_LATE_SENDER) | BIT(WAIT_LATE_RECEIVER) | BIT(WAIT_COLLECTIVE))

/* Work that delays others but is not on the critical path matters only together with work that is. */
#define OFF_PATH_WEIGHT 0.001

/* What a place's time is. */
enum time_class { TIME_WORK, TIME_MEMORY, TIME_IO, TIME_MPI, TIME_OPENMP, TIME_KERNEL, TIME_OFFLOAD, TIME_UNAVOIDABLE };

#define ALL_WORK (BIT(TIME_WORK) | BIT(TIME_MEMORY))

/* What ranks the places for a remedy. */
enum ranking {
	BY_DELAY,  /* the waits that it causes, as far as its time on the critical path exceeds its mean */
	BY_PATH,   /* its time on the critical path */
	BY_GROWTH, /* its work beyond that in the base of a series */
	BY_WAIT,   /* the waiting that is seen in it */
};

static const struct remedy_rule {
	enum change_kind change;
	enum ranking ranking;
	unsigned classes, waits;
	unsigned dividers; /* a place is one piece of work unless codes of these kinds lie inside it */
	unsigned most;     /* groups */
} rules[REMEDY_KINDS] = {
	[REMEDY_BALANCE_RANKS] = {CHANGE_BALANCE_RANKS, BY_DELAY, ALL_WORK | BIT(TIME_IO), BETWEEN_RANKS, BIT(CODE_MPI),
                                  4},
	[REMEDY_BALANCE_THREADS] = {CHANGE_BALANCE_THREADS, BY_DELAY, ALL_WORK, BIT(WAIT_BARRIER) | BIT(WAIT_TASK),
                                    BIT(CODE_PARALLEL) | BIT(CODE_LOOP) | BIT(CODE_TASK) | BIT(CODE_RUNTIME), 4},
	[REMEDY_PARALLELISE] = {CHANGE_SCALE, BY_PATH, BIT(TIME_WORK), BIT(WAIT_FORK),
                                BIT(CODE_PARALLEL) | BIT(CODE_MPI), 3},
	[REMEDY_SEND_EARLIER] = {CHANGE_OVERLAP, BY_DELAY, ALL_WORK, BIT(WAIT_LATE_SENDER) | BIT(WAIT_TASK),
                                 BIT(CODE_MPI), 2},
	[REMEDY_PROGRESS] = {CHANGE_NO_WAIT, BY_WAIT, ~0U, BIT(WAIT_PROGRESS), ~0U, 2},
	[REMEDY_RECEIVE_EARLIER] = {CHANGE_NO_WAIT, BY_WAIT, ~0U, BIT(WAIT_LATE_RECEIVER), ~0U, 2},
	[REMEDY_UNLOCK] = {CHANGE_NO_WAIT, BY_WAIT, ~0U, BIT(WAIT_LOCK), ~0U, 2},
	[REMEDY_OVERLAP_DEVICE] = {CHANGE_NO_WAIT, BY_WAIT, ~0U, BIT(WAIT_DEVICE), ~0U, 1},
	[REMEDY_LESS_MPI] = {CHANGE_SCALE, BY_PATH, BIT(TIME_MPI), 0, ~0U, 3},
	[REMEDY_LESS_OPENMP] = {CHANGE_SCALE, BY_PATH, BIT(TIME_OPENMP), 0, BIT(CODE_PARALLEL), 2},
	[REMEDY_LESS_IO] = {CHANGE_SCALE, BY_PATH, BIT(TIME_IO), 0, BIT(CODE_FUNCTION), 2},
	[REMEDY_LESS_OFFLOAD] = {CHANGE_SCALE, BY_PATH, BIT(TIME_OFFLOAD), 0, 0, 1},
	[REMEDY_REUSE_MEMORY] = {CHANGE_SCALE, BY_PATH, BIT(TIME_MEMORY), 0, ~0U, 1},
	[REMEDY_SCALE] = {CHANGE_SCALE, BY_GROWTH, ALL_WORK, 0, ~0U, 1},
	[REMEDY_SPEED_UP] = {CHANGE_SCALE, BY_PATH, BIT(TIME_WORK) | BIT(TIME_KERNEL), 0, ~0U, 1},
};

static enum time_class classify(const struct graph_code *code)
{
	bool starts_or_ends =
		code->type == TYPE_MPI_OTHER && (code->value == MPI_VALUE_INIT || code->value == MPI_VALUE_FINALIZE);
	switch (code->kind) {
	case CODE_KERNEL:
		return type_role(code->type) == ROLE_KERNEL ? TIME_KERNEL : TIME_OFFLOAD;
	case CODE_IO:
		return TIME_IO;
	case CODE_MPI:
		return starts_or_ends ? TIME_UNAVOIDABLE : code->type == TYPE_MPI_IO ? TIME_IO : TIME_MPI;
	case CODE_RUNTIME:
		return type_role(code->type) == ROLE_DEVICE_CALL ? TIME_OFFLOAD : TIME_OPENMP;
	default:
		return code_is_own_work(code->kind) ? TIME_WORK : TIME_UNAVOIDABLE;
	}
}

/* What all the rules need to know of a place. */
struct surveyed_place {
	enum time_class class;
	unsigned inner_kinds;
	bool is_in_region;
};

struct survey {
	const struct evidence *evidence;
	struct surveyed_place *places;
	bool has_teams;
};

static struct survey survey_places(const struct evidence *evidence)
{
	const struct graph *graph = evidence->graph;
	const struct graph_place *places = graph->places.items;
	struct survey survey = {evidence, g_new0(struct surveyed_place, graph->places.count), false};
	for (uint32_t i = 0; i < graph->places.count; i++) {
		bool allocates = survey.places[places[i].parent].class == TIME_MEMORY || naming_is_allocator(graph, i);
		survey.places[i].class = allocates ? TIME_MEMORY : classify(graph_code(graph, places[i].code));
		survey.places[i].is_in_region = !evidence->region || survey.places[places[i].parent].is_in_region ||
		                                graph_code_is_called(graph, places[i].code, evidence->region);
		survey.has_teams |= places[i].in_team;
	}
	for (uint32_t i = (uint32_t)graph->places.count - 1; i; i--)
		survey.places[places[i].parent].inner_kinds |= survey.places[i].inner_kinds | BIT(places[i].kind);
	return survey;
}

static bool applies(const struct survey *survey, enum remedy_kind kind, uint32_t index)
{
	const struct graph_place *place = &survey->evidence->graph->places.items[index];
	const struct metrics *metrics = survey->evidence->metrics;
	if (!survey->places[index].is_in_region || !(rules[kind].classes & BIT(survey->places[index].class)))
		return false;
	switch (kind) {
	case REMEDY_BALANCE_RANKS:
		return metrics->ranks > 1 && code_is_own_work(place->kind);
	case REMEDY_BALANCE_THREADS:
		return place->in_team || !survey->has_teams;
	case REMEDY_PARALLELISE:
		return survey->has_teams && !place->in_team && metrics->workers > metrics->ranks &&
		       !metrics->lacks_threads;
	case REMEDY_SCALE:
		return survey->evidence->series;
	case REMEDY_SPEED_UP:
		return place->kind != CODE_NONE && !survey->evidence->series;
	default:
		return true;
	}
}

/* Bounds on what all the remedies of a rule can gain. */
struct stakes {
	double waits;   /* that the rule shortens */
	double surplus; /* how much longer work is on the critical path than on the average row */
};

static double *weigh(const struct survey *survey, const struct remedy_rule *rule, struct stakes *stakes)
{
	const struct evidence *evidence = survey->evidence;
	if (rule->ranking == BY_GROWTH && evidence->series)
		return growth_by_place(evidence->series, evidence->metrics, evidence->graph, &evidence->path);
	double *weights = g_new0(double, evidence->graph->places.count);
	MAP_EACH (const struct cause, cause, &evidence->causes.causes)
		weights[cause->place] += rule->waits & BIT(cause->kind) ? cause->time : 0;
	for (uint32_t i = 0; i < evidence->graph->places.count; i++) {
		const struct path_place *place = &evidence->path.places[i];
		bool is_threaded = evidence->graph->places.items[i].in_team || !survey->has_teams;
		double mean =
			(double)place->total / (is_threaded ? evidence->metrics->workers : evidence->metrics->ranks);
		double delay = CLAMP((double)place->time - mean, OFF_PATH_WEIGHT * weights[i], weights[i]);
		stakes->waits += weights[i];
		stakes->surplus +=
			rule->classes & BIT(survey->places[i].class) ? MAX((double)place->time - mean, 0) : 0;
		weights[i] = rule->ranking == BY_PATH   ? (double)place->time
		             : rule->ranking == BY_WAIT ? (double)evidence->causes.waits[i][__builtin_ctz(rule->waits)]
		                                        : delay;
	}
	return weights;
}

static bool may_gain(const struct evidence *evidence, double weight)
{
	return weight > SMALLEST_GAIN / 2 * (double)graph_runtime(evidence->graph);
}

static double factor_of(const struct evidence *evidence, enum remedy_kind kind, const struct place_group *group)
{
	double total = 0;
	switch (kind) {
	case REMEDY_PARALLELISE:
		return (double)evidence->metrics->ranks / evidence->metrics->workers;
	case REMEDY_SCALE:
		for (uint32_t i = 0; i < evidence->graph->places.count; i++)
			total += group->places[i] ? (double)evidence->path.places[i].total : 0;
		return 1 - group->weight / total;
	default:
		return kind == REMEDY_SPEED_UP ? 0.5 : 0;
	}
}

/* Takes the group. False if it weighs too little to gain enough. `weights` are given for a union. */
static bool add_remedy(const struct evidence *evidence, GArray *remedies, enum remedy_kind kind,
                       struct place_group group, const double *weights)
{
	const struct remedy_rule *rule = &rules[kind];
	if (weights ? group.weight <= 0 : !may_gain(evidence, group.weight)) {
		g_free(group.places);
		return false;
	}
	struct change change = {rule->change, .places = group.places,
	                        .times = g_new0(uint64_t, evidence->graph->trace->row_count)};
	if (kind == REMEDY_SEND_EARLIER && naming_is_in_task(evidence->graph, group.parts->place))
		change.kind = CHANGE_LOOSEN;
	change.wait = rule->waits ? (enum wait_kind)__builtin_ctz(rule->waits) : 0;
	change.factor = factor_of(evidence, kind, &group);
	double *kept = g_memdup2(weights, evidence->graph->places.count * sizeof *weights);
	g_array_append_vals(remedies, &(struct remedy){kind, group, change, rule->waits, .weights = kept}, 1);
	return true;
}

/* Leaves in the pool only the code with the most weight, wherever that is called. */
static void keep_heaviest_code(struct place_pool *pool)
{
	const struct graph_place *places = pool->graph->places.items;
	struct place_group all = place_groups_all(pool);
	for (uint32_t i = 0; i < pool->graph->places.count; i++)
		pool->places[i] &= places[i].code == places[all.parts->place].code;
	g_free(all.places);
}

static void add_groups(const struct evidence *evidence, enum remedy_kind kind, struct place_pool *pool,
                       struct stakes stakes, GArray *remedies)
{
	if (kind == REMEDY_SPEED_UP)
		keep_heaviest_code(pool);
	if (kind >= REMEDY_REUSE_MEMORY) {
		add_remedy(evidence, remedies, kind, place_groups_all(pool), NULL);
		return;
	}

	/* Uneven pieces of work may hide each other, so that only balancing them all gains anything. A team's mean
	 * is not the run's, so the surplus is a bound only between ranks. */
	bool balances =
		kind == REMEDY_BALANCE_THREADS || (kind == REMEDY_BALANCE_RANKS && may_gain(evidence, stakes.surplus));
	if (balances && may_gain(evidence, stakes.waits))
		add_remedy(evidence, remedies, kind, place_groups_all(pool), pool->weights);
	for (unsigned i = 0;
	     i < rules[kind].most && add_remedy(evidence, remedies, kind, place_groups_heaviest(pool), NULL); i++)
		place_groups_remove(pool, &g_array_index(remedies, struct remedy, remedies->len - 1).group);
}

static void propose(const struct survey *survey, enum remedy_kind kind, GArray *remedies)
{
	const struct graph *graph = survey->evidence->graph;
	const struct remedy_rule *rule = &rules[kind];
	bool *places = g_new0(bool, graph->places.count), *is_unit = g_new0(bool, graph->places.count);
	struct stakes stakes = {0};
	double *weights = weigh(survey, rule, &stakes);
	struct place_pool pool = {graph, places, weights, is_unit,
	                          kind == REMEDY_BALANCE_RANKS ? survey->evidence->path.places : NULL};
	for (uint32_t i = 0; i < graph->places.count; i++) {
		places[i] = applies(survey, kind, i) && (kind != REMEDY_SCALE || weights[i] > 0);
		bool is_loop = kind == REMEDY_BALANCE_THREADS && place_may_be_loop(&graph->places.items[i]) &&
		               !(survey->places[i].inner_kinds & BIT(CODE_TASK));
		is_unit[i] = is_loop || (i && !(survey->places[i].inner_kinds & rule->dividers));
	}
	add_groups(survey->evidence, kind, &pool, stakes, remedies);
	g_free(places);
	g_free(weights);
	g_free(is_unit);
}

static void clear_remedy(void *item)
{
	struct remedy *remedy = item;
	g_free(remedy->group.places);
	g_free(remedy->change.times);
	g_free(remedy->weights);
}

GArray *remedies_propose(const struct evidence *evidence)
{
	GArray *remedies = g_array_new(FALSE, FALSE, sizeof(struct remedy));
	g_array_set_clear_func(remedies, clear_remedy);
	struct survey survey = survey_places(evidence);
	for (enum remedy_kind kind = 0; kind < REMEDY_KINDS; kind++)
		propose(&survey, kind, remedies);
	g_free(survey.places);
	return remedies;
}
