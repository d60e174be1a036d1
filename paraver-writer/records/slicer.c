#include "paraver-writer/records/slicer.h"

enum { LEAST_SLICE_RECORDS = 4096, TOLERANCE = 32 /* a slice's size may be off by one part in this many */ };

/* A time that divides two slices lies between `low` and `high`. */
struct slice_cut {
	uint64_t low, high, guess;
};

static const uint64_t never = INT64_MAX;

void slicer_open(struct slicer *slicer, struct record_queue *queue)
{
	struct worker *worker = &queue->run->worker;
	*slicer = (struct slicer){.queue = queue,
	                          .cuts = WORKER_BUFFER(worker, worker->size, struct slice_cut),
	                          .counts = WORKER_BUFFER(worker, worker->size, uint64_t)};
	shuffle_open(worker, &slicer->shuffle);
}

/* A round ends at the earliest of the last queued records of the workers that have more to come: up to there, every
 * record is in some queue. Returns the end of this worker's part, and sets the round's first and last time. */
static const struct merge_record *agree_on_round_end(struct slicer *slicer, uint64_t *first_time, uint64_t *last_time)
{
	const struct record_queue *queue = slicer->queue;
	struct worker *worker = &queue->run->worker;
	const struct merge_record *last = queue_is_last(queue) ? NULL : queue->end - 1;

	uint64_t times[2] = {queue->first < queue->end ? queue->first->time : never, last ? last->time : never};
	worker_reduce(worker, times, 2, REDUCE_MIN);
	*first_time = times[0];
	*last_time = times[1];
	uint64_t tag = last && last->time == times[1] ? last->tag : UINT32_MAX;
	worker->transport->reduce(worker->transport, &tag, 1, REDUCE_MIN);
	return queue_search(queue->first, queue->end, record_key_at(times[1], (uint32_t)tag) + 1);
}

/* Bisects for the times that divide the round's records evenly. The first guess, equal intervals, is often right. */
static void agree_on_cuts(struct slicer *slicer, const struct merge_record *end, size_t slices, uint64_t total,
                          uint64_t low, uint64_t high)
{
	struct transport *transport = slicer->queue->run->worker.transport;
	const struct merge_record *first = slicer->queue->first;
	struct slice_cut *cuts = slicer->cuts;
	for (size_t cut = 0; cut + 1 < slices; cut++)
		cuts[cut] = (struct slice_cut){low, high, low + (high - low) / slices * (cut + 1)};

	for (bool settled = slices < 2; !settled;) {
		for (size_t cut = 0; cut + 1 < slices; cut++)
			slicer->counts[cut] =
				(uint64_t)(queue_search(first, end, record_key_at(cuts[cut].guess, 0)) - first);
		transport->reduce(transport, slicer->counts, slices - 1, REDUCE_SUM);
		settled = true;
		for (size_t cut = 0; cut + 1 < slices; cut++) {
			uint64_t wanted = total * (cut + 1) / slices, slack = total / slices / TOLERANCE,
				 got = slicer->counts[cut];
			if ((got + slack >= wanted && got <= wanted + slack) || cuts[cut].high - cuts[cut].low < 2)
				continue;
			*(got < wanted ? &cuts[cut].low : &cuts[cut].high) = cuts[cut].guess;
			cuts[cut].guess = cuts[cut].low + (cuts[cut].high - cuts[cut].low) / 2;
			settled = false;
		}
	}
}

bool slicer_round(struct slicer *slicer, size_t leader)
{
	struct record_queue *queue = slicer->queue;
	struct worker *worker = &queue->run->worker;
	uint64_t first_time, last_time;
	const struct merge_record *end = agree_on_round_end(slicer, &first_time, &last_time);
	slicer->reached = last_time < queue->run->duration ? last_time : queue->run->duration;

	uint64_t total = (uint64_t)(end - queue->first);
	worker->transport->reduce(worker->transport, &total, 1, REDUCE_SUM);
	size_t slices = total / LEAST_SLICE_RECORDS < worker->size ? total / LEAST_SLICE_RECORDS + 1 : worker->size;
	agree_on_cuts(slicer, end, slices, total, first_time, slicer->reached + 1);

	for (size_t slice = 0; slice < worker->size; slice++) {
		const struct merge_record *to =
			slice + 1 < slices
				? queue_search(queue->first, end, record_key_at(slicer->cuts[slice].guess, 0))
				: end;
		size_t peer = (leader + slice) % worker->size;
		slicer->shuffle.out[peer] = (char *)queue->first;
		slicer->shuffle.out_bytes[peer] = (uint64_t)(to - queue->first) * sizeof *to;
		queue->first += to - queue->first;
	}
	shuffle_run(worker, &slicer->shuffle);
	return last_time != never;
}
