#include "analyzer/analyses/efficiency/scaling.h"

#include <math.h>

#include "analyzer/analyses/wording.h"

/* A factor that keeps more of its value than this is not mentioned. */
#define STEADY 0.99

struct kept_factor {
	const char *name;
	double kept; /* its value over that in the base */
};

static int lowest_first(const void *first, const void *second)
{
	const struct kept_factor *a = first, *b = second;
	return (a->kept > b->kept) - (a->kept < b->kept);
}

const char *scaling_describe(const struct metrics *run, const struct metrics *base, enum scaling scaling)
{
	if (run->workers <= base->workers || !base->workers || !(run->runtime > 0))
		return NULL;
	struct scaling_factors scaled = metrics_compare(run, base, scaling);
	bool has_counters = !isnan(scaled.ipc * scaled.instructions * scaled.frequency);
	bool has_threads = run->workers > run->ranks || run->lacks_threads,
	     has_ideal = !isnan(run->transfer * base->transfer);
	bool is_hybrid = has_threads && !isnan(run->mpi.parallel * base->mpi.parallel);
	const struct efficiency_factors *now = is_hybrid ? &run->mpi : &run->all,
					*then = is_hybrid ? &base->mpi : &base->all;
	const struct kept_factor all[] = {
		{"computation scalability", has_counters ? NAN : scaled.computation},
		{"instructions per cycle", has_counters ? scaled.ipc : NAN},
		{"instruction scalability", has_counters ? scaled.instructions : NAN},
		{"the clock frequency", has_counters ? scaled.frequency : NAN},
		{is_hybrid ? "MPI's load balance" : "load balance", now->balance / then->balance},
		{"communication efficiency", has_ideal ? NAN : now->communication / then->communication},
		{"serialisation efficiency", run->serialisation / base->serialisation},
		{"transfer efficiency", run->transfer / base->transfer},
		{"OpenMP's efficiency",
	         is_hybrid ? run->all.parallel / now->parallel / (base->all.parallel / then->parallel) : NAN},
	};
	struct kept_factor falling[G_N_ELEMENTS(all)];
	size_t count = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
		if (all[i].kept < STEADY)
			falling[count++] = all[i];
	qsort(falling, count, sizeof *falling, lowest_first);

	const char *text =
		intern_format("From %u to %u threads the speed-up is %.2f of a possible %.3g.", base->workers,
	                      run->workers, scaled.speedup, (double)run->workers / base->workers);
	for (size_t i = 0; i < count; i++)
		text = intern_format("%s%s%s by %.0f%%%s", text, i ? ", " : " These factors fall: ", falling[i].name,
		                     100 * (1 - falling[i].kept), i + 1 == count ? "." : "");
	return text;
}
