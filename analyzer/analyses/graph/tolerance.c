#include "analyzer/analyses/graph/tolerance.h"

#include <math.h>

/* Each walk narrows the range of added latency to its eighth root, so four take hours down to under 1%. */
enum { WALKS = 4, TRIES = REPLAY_SCENARIOS_AT_ONCE };

struct latency_trial {
	double added, runtime;
};

double tolerance_find(const struct graph *graph, const struct scenario *scenario, double slowdown)
{
	const struct network *network = &scenario->network;
	double latency = network->sets_latency || network->is_ideal ? network->latency : graph->latency;
	double limit = (double)scenario->predicted * (1 + slowdown);
	struct latency_trial low = {0, (double)scenario->predicted}, high = {2 * limit + 1, NAN};
	for (int walk = 0; walk < WALKS && graph->trace->task_count > 1; walk++) {
		struct scenario tries[TRIES];
		double least = MAX(low.added, 0.01), step = pow(high.added / least, 1.0 / (TRIES + (walk > 0)));
		for (int i = 0; i < TRIES; i++) {
			tries[i] = *scenario;
			tries[i].network.sets_latency = true;
			tries[i].network.latency = latency + least * pow(step, i + 1);
		}
		graph_replay(graph, tries, TRIES);
		for (int i = 0; i < TRIES; i++) {
			struct latency_trial trial = {tries[i].network.latency - latency, (double)tries[i].predicted};
			*(trial.runtime > limit ? &high : &low) = trial;
			if (trial.runtime > limit)
				break;
		}
		if (isnan(high.runtime))
			break;
	}
	return latency + low.added + (high.added - low.added) * (limit - low.runtime) / (high.runtime - low.runtime);
}
