#include "analyzer/analyses/graph/extract/samples.h"

bool samples_add(struct samples *samples, uint32_t index, uint32_t around, uint32_t place)
{
	struct sampled_row *row = samples->rows[index];
	if (!row)
		row = samples->rows[index] =
			allocator_copy(samples->last.allocator, &(struct sampled_row){0}, sizeof *row);
	uint32_t i = 0;
	while (i < row->count && (row->samples[i].around != around || row->samples[i].place != place))
		i++;
	if (i == row->count)
		row->samples[row->count++] = (__typeof__(*row->samples)){around, place, 0};
	row->samples[i].times++;
	return row->count < SAMPLES_KEPT;
}

uint32_t samples_divide(struct samples *samples, const struct graph *graph, uint32_t index, struct place_time work,
                        struct place_time *parts)
{
	const struct sampled_row *row = samples->rows[index];
	uint32_t around = graph->places.items[work.place].kind == CODE_BEFORE ? 0 : work.place, count = 0;
	uint64_t left = 0;
	for (uint32_t i = 0; i < row->count; i++)
		if (row->samples[i].around == around) {
			parts[count++] = (struct place_time){row->samples[i].place, row->samples[i].times};
			left += row->samples[i].times;
		}

	struct place_child *last =
		count ? map_get(&samples->last, index, work.place) : map_find(&samples->last, index, work.place);
	if (!count) {
		*parts = (struct place_time){last ? last->place : work.place, work.time};
		return 1;
	}
	if (last)
		last->place = parts[count - 1].place;
	for (struct place_time *part = parts; part < parts + count; part++) {
		uint64_t times = part->time;
		part->time = times == left ? work.time : work.time / left * times;
		work.time -= part->time;
		left -= times;
	}
	return count;
}
