#include "paraver-writer/index/crowding.h"

#include <endian.h>
#include <string.h>

#include "base/hash.h"

enum { MOST_NOTES = 16, MOST_NAMED = 8, MOST_CPUS = 64 * SPOOL_CPU_WORDS };

/* A dictionary's entry, which is followed by the host's name. Their bytes sort by host, task and thread. */
struct seat {
	uint64_t host;
	uint32_t task, thread; /* big-endian */
	struct spool_placement placement;
};

struct crowding {
	struct run *run;
	struct dictionary seats;
	size_t groups;
};

static void add_seats(struct crowding *crowding, const struct process *process)
{
	struct worker *worker = &crowding->run->worker;
	struct bytes entry = {0};
	for (uint32_t thread = 0; thread < process->rows.count; thread++) {
		const struct spool_placement *placement = &process->rows.items[thread].placement;
		if (!placement->capacity)
			continue;
		struct seat seat = {hash_text(0, process->host), htobe32(process->task), htobe32(thread), *placement};
		entry.count = 0;
		bytes_append(&worker->allocator, &entry, &seat, sizeof seat);
		bytes_print(&worker->allocator, &entry, "%s", process->host);
		dictionary_add(worker, &crowding->seats, entry.items, entry.count);
	}
	worker_free(entry.items);
}

static const struct seat *seat_at(const struct crowding *crowding, size_t index)
{
	return dictionary_entry(&crowding->seats, index);
}

static bool lies_within(const struct seat *inner, const struct seat *outer)
{
	for (size_t i = 0; i < SPOOL_CPU_WORDS; i++)
		if (inner->placement.cpus[i] & ~outer->placement.cpus[i])
			return false;
	return true;
}

static bool has_cpu(const struct seat *seat, unsigned cpu)
{
	return cpu < MOST_CPUS && seat->placement.cpus[cpu / 64] >> cpu % 64 & 1;
}

static void print_cpus(struct worker *worker, struct bytes *text, const struct seat *seat)
{
	const char *separator = "";
	for (unsigned first = 0, last; first < MOST_CPUS; first = last + 1) {
		for (last = first; has_cpu(seat, last) && has_cpu(seat, last + 1);)
			last++;
		if (!has_cpu(seat, first))
			continue;
		bytes_print(&worker->allocator, text, first == last ? "%s%u" : "%s%u-%u", separator, first, last);
		separator = ",";
	}
}

static void note_group(struct crowding *crowding, const struct seat *place, size_t first, size_t count)
{
	struct worker *worker = &crowding->run->worker;
	struct bytes text = {0};
	bytes_print(&worker->allocator, &text, "threads share a core: %zu threads on %s may run only on CPU ", count,
	            (const char *)(place + 1));
	print_cpus(worker, &text, place);
	for (size_t named = 0; named < count && named < MOST_NAMED; first++) {
		const struct seat *seat = seat_at(crowding, first);
		if (lies_within(seat, place))
			bytes_print(&worker->allocator, &text, "%s1.%u.%u", named++ ? ", " : " (THREAD ",
			            be32toh(seat->task) + 1, be32toh(seat->thread) + 1);
	}
	bytes_print(&worker->allocator, &text, count > MOST_NAMED ? ", ...)" : ")");
	facts_add(&crowding->run->facts, (struct fact){.kind = FACT_NOTE, .text = text.items});
}

/* The seats from `first` to before `end` are one host's. Each set of CPUs is judged at its first seat. */
static void examine_host(struct crowding *crowding, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++) {
		const struct seat *place = seat_at(crowding, i);
		size_t count = 0, j = first;
		for (; j < end; j++) {
			bool is_within = lies_within(seat_at(crowding, j), place);
			if (is_within && j < i && lies_within(place, seat_at(crowding, j)))
				break;
			count += is_within;
		}
		if (j == end && count > place->placement.capacity && crowding->groups++ < MOST_NOTES)
			note_group(crowding, place, first, count);
	}
}

void crowding_note(struct run *run)
{
	struct crowding crowding = {.run = run};
	for (size_t i = 0; i < run->processes.count; i++)
		add_seats(&crowding, &run->processes.items[i]);
	dictionary_unite(&run->worker, &crowding.seats);

	size_t count = run->worker.rank == 0 ? crowding.seats.offsets.count : 0;
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && seat_at(&crowding, end)->host == seat_at(&crowding, first)->host)
			end++;
		examine_host(&crowding, first, end);
	}
	if (crowding.groups > MOST_NOTES) {
		struct bytes text = {0};
		bytes_print(&run->worker.allocator, &text, "threads share a core: in %zu more places",
		            crowding.groups - MOST_NOTES);
		facts_add(&run->facts, (struct fact){.kind = FACT_NOTE, .text = text.items});
	}
	worker_free(crowding.seats.store.items);
}
