#include "profile/samples.h"

#include "events/types.h"

/* Places with callers may take only so many, so that there is room to count the others without their callers. */
enum { MAX_CALLERS = 1 << 14, MAX_PLACES = 1 << 16, MAX_PLACES_WITH_CALLERS = 1 << 14 };

struct row_samples samples_empty(const struct allocator *allocator)
{
	return (struct row_samples){.callers = MAP_WITH(allocator, struct stack_node, MAX_CALLERS),
	                            .places = MAP_WITH(allocator, struct stack_node, MAX_PLACES)};
}

void samples_end(struct row_samples *samples)
{
	if (!samples->function)
		return;
	uint64_t line = (uint64_t)samples->line << 32, function = (uint64_t)samples->function;
	struct stack_node *place = map_find(&samples->places, line | samples->outermost, function);
	if (!place && samples->places.count >= MAX_PLACES_WITH_CALLERS && samples->outermost) {
		samples->outermost = 0;
		samples->is_cut = true;
	}
	if (place || (place = map_get(&samples->places, line | samples->outermost, function)))
		place->samples++;
	samples->were_cut |= samples->is_cut;
	samples->were_lost |= !place;
	samples->function = 0;
}

void samples_take(struct row_samples *samples, uint32_t type, int64_t value, bool useful)
{
	if (type == TYPE_SAMPLE) {
		samples_end(samples);
		samples->function = useful ? value : 0;
		samples->line = samples->outermost = 0;
		samples->is_cut = false;
	} else if (type == TYPE_SAMPLE_LINE) {
		samples->line = value;
	} else if (type < TYPE_SAMPLE_LINE && value && samples->function && !samples->is_cut) {
		const struct stack_node *caller = map_get(&samples->callers, samples->outermost, (uint64_t)value);
		if (caller)
			samples->outermost = (uint32_t)(caller - (const struct stack_node *)samples->callers.items) + 1;
		samples->is_cut = !caller;
	}
}
