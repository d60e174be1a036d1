#include "analyzer/report/steps.h"

#include "analyzer/report/track.h"
#include "base/varint.h"

/* Beyond so many, a piece has ten steps, or a hundred. */
enum { MAX_PIECES = 100000 };

void steps_write(const struct loops *loops, struct json *json)
{
	if (!loops->count) {
		json_text(json, "steps", NULL);
		return;
	}
	const struct loop *loop = loops->items;
	uint64_t each = 1, begin = 0, end = 0;
	while (loop->iterations > each * MAX_PIECES)
		each *= 10;

	struct bytes pieces = {0};
	g_autoptr(IterationWalk) walk = iteration_walk_new(loops->sequence, &loop->marker);
	for (const struct iteration *step = &walk->iteration; iteration_next(walk);) {
		if ((step->number - 1) % each == 0)
			begin = MAX(step->time.from, end);
		if (step->number % each && !step->is_last)
			continue;
		varint_append(&trace_allocator, &pieces, begin - end);
		end = MAX(step->time.to, begin);
		varint_append(&trace_allocator, &pieces, end - begin);
	}
	json_begin(json, "steps", '{');
	json_count(json, "count", loop->iterations);
	json_count(json, "median", (uint64_t)loop->median);
	json_count(json, "each", each);
	track_write_bytes(json, "pieces", &pieces);
	json_end(json, '}');
	g_free(pieces.items);
}
