#include "analyzer/analyses/loops/survey.h"

#include <math.h>

enum { LONGEST_STRETCH = 5 };

static uint64_t length_of(struct time_window time)
{
	return time.to - time.from;
}

/* Whether each symbol is in a usual iteration. The caller frees the result. */
static bool *find_usual_symbols(const struct sequence *sequence, const struct loop *loop)
{
	bool *is_usual = g_new(bool, sequence->symbols.count);
	g_autoptr(IterationWalk) walk = iteration_walk_new(sequence, &loop->marker);
	while (iteration_next(walk) && iteration_calls(walk).set != loop->calls.set)
		;
	for (uint32_t symbol = 0; symbol < sequence->symbols.count; symbol++)
		is_usual[symbol] = iteration_had(walk, symbol) || !sequence_symbol(sequence, symbol)->type;
	return is_usual;
}

static uint32_t find_extra(struct iteration_walk *walk, const bool *is_usual)
{
	for (uint64_t position = walk->iteration.begin; position < walk->iteration.end; position++)
		if (!is_usual[sequence_symbol_at(&walk->reader, position)])
			return sequence_symbol_at(&walk->reader, position);
	return NO_SYMBOL;
}

static void keep_if_long(struct loop_survey *survey, struct odd_iteration odd)
{
	struct odd_iteration *shortest = survey->odd, *end = survey->odd + survey->odd_count;
	if (survey->odd_count < SURVEY_MOST_ODD) {
		survey->odd[survey->odd_count++] = odd;
		return;
	}
	for (struct odd_iteration *kept = survey->odd; kept < end; kept++)
		shortest = length_of(kept->time) < length_of(shortest->time) ? kept : shortest;
	if (length_of(odd.time) <= length_of(shortest->time))
		return;
	memmove(shortest, shortest + 1, (size_t)(end - shortest - 1) * sizeof odd);
	end[-1] = odd;
}

static void count_different(struct loop_survey *survey, uint64_t number, uint64_t *previous)
{
	survey->different_count++;
	if (survey->different_count == 2 || (survey->different_count > 2 && number - *previous != survey->rhythm))
		survey->rhythm = survey->different_count == 2 ? number - *previous : 0;
	*previous = number;
}

/* A run of usual iterations, and how far their lengths are from the median. */
struct stretch_search {
	uint64_t wanted, length;
	double distance, least;
	uint64_t from;
};

static void extend_stretch(struct loop_survey *survey, struct stretch_search *search, const struct iteration *iteration,
                           double distance)
{
	if (!search->length++)
		*search = (struct stretch_search){search->wanted, 1, 0, search->least, iteration->time.from};
	search->distance += distance;
	uint64_t best_length = survey->last ? survey->last - survey->first + 1 : 0;
	if (search->length > best_length || (search->length == best_length && search->distance < search->least)) {
		search->least = search->distance;
		survey->first = iteration->number - search->length + 1;
		survey->last = iteration->number;
		survey->stretch = (struct time_window){search->from, iteration->time.to};
	}
	search->length = search->length == search->wanted ? 0 : search->length;
}

struct loop_survey loop_survey(const struct sequence *sequence, const struct loop *loop)
{
	struct loop_survey survey = {UINT64_MAX, .mean = (double)length_of(loop->span) / (double)loop->iterations};
	struct stretch_search search = {.wanted = CLAMP(loop->iterations / 4, 1, LONGEST_STRETCH)};
	double slow = MAX(1.5 * loop->median, loop->upper_quartile + 3 * (loop->upper_quartile - loop->lower_quartile));
	uint64_t last_different = 0;
	bool *is_usual = find_usual_symbols(sequence, loop);
	g_autoptr(IterationWalk) walk = iteration_walk_new(sequence, &loop->marker);
	for (const struct iteration *iteration = &walk->iteration; iteration_next(walk);) {
		uint64_t time = length_of(iteration->time);
		survey.shortest = MIN(survey.shortest, time);
		survey.longest = MAX(survey.longest, time);
		survey.deviation += ((double)time - survey.mean) * ((double)time - survey.mean);

		bool has_other_calls = iteration_calls(walk).set != loop->calls.set;
		uint32_t extra = has_other_calls ? find_extra(walk, is_usual) : NO_SYMBOL;
		/* The last one lacks what only prepares the next. */
		has_other_calls &= !iteration->is_last || extra != NO_SYMBOL;
		if (has_other_calls)
			count_different(&survey, iteration->number, &last_different);
		survey.slow_count += !has_other_calls && (double)time > slow;
		if (has_other_calls || (double)time > slow) {
			keep_if_long(&survey, (struct odd_iteration){iteration->number, iteration->time,
			                                             has_other_calls, extra});
			search.length = 0;
		} else {
			extend_stretch(&survey, &search, iteration, fabs((double)time - loop->median));
		}
	}
	g_free(is_usual);
	survey.deviation = sqrt(survey.deviation / (double)(loop->iterations - 1));
	survey.rhythm = survey.different_count > 2 ? survey.rhythm : 0;
	return survey;
}
