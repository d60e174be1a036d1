#include "paraver-writer/index/oversubscription.h"

#include <endian.h>
#include <string.h>

#include "base/hash.h"

enum { MOST_NOTES = 16, MOST_NAMED = 8, MOST_CPUS = 64 * SPOOL_CPU_WORDS };

/* A dictionary entry; the host's name follows it. Entries sort by host, task and thread. */
struct thread_affinity {
	uint64_t host;
	uint32_t task, thread; /* big-endian */
	struct spool_placement placement;
};

struct affinity_check {
	struct catalog *catalog;
	struct dictionary threads;
	size_t groups;
};

static void add_threads(struct affinity_check *check, const struct spooled_process *process)
{
	struct worker *worker = check->catalog->worker;
	struct bytes entry = {0};
	for (uint32_t thread = 0; thread < process->rows.count; thread++) {
		const struct spool_placement *placement = &process->rows.items[thread].placement;
		if (!placement->capacity)
			continue;
		struct thread_affinity affinity = {hash_text(0, process->host), htobe32(process->task), htobe32(thread),
		                                   *placement};
		entry.count = 0;
		bytes_append(&worker->allocator, &entry, &affinity, sizeof affinity);
		bytes_print(&worker->allocator, &entry, "%s", process->host);
		dictionary_add(worker, &check->threads, entry.items, entry.count);
	}
	worker_free(entry.items);
}

static const struct thread_affinity *affinity_at(const struct affinity_check *check, size_t index)
{
	return dictionary_entry(&check->threads, index);
}

static bool lies_within(const struct thread_affinity *inner, const struct thread_affinity *outer)
{
	for (size_t i = 0; i < SPOOL_CPU_WORDS; i++)
		if (inner->placement.cpus[i] & ~outer->placement.cpus[i])
			return false;
	return true;
}

static bool has_cpu(const struct thread_affinity *affinity, unsigned cpu)
{
	return cpu < MOST_CPUS && affinity->placement.cpus[cpu / 64] >> cpu % 64 & 1;
}

static void print_cpus(struct worker *worker, struct bytes *text, const struct thread_affinity *affinity)
{
	const char *separator = "";
	for (unsigned first = 0, last; first < MOST_CPUS; first = last + 1) {
		for (last = first; has_cpu(affinity, last) && has_cpu(affinity, last + 1);)
			last++;
		if (!has_cpu(affinity, first))
			continue;
		bytes_print(&worker->allocator, text, first == last ? "%s%u" : "%s%u-%u", separator, first, last);
		separator = ",";
	}
}

static void note_group(struct affinity_check *check, const struct thread_affinity *cpu_set, size_t first, size_t count)
{
	struct worker *worker = check->catalog->worker;
	struct bytes text = {0};
	bytes_print(&worker->allocator, &text, "threads share a core: %zu threads on %s may run only on CPU ", count,
	            (const char *)(cpu_set + 1));
	print_cpus(worker, &text, cpu_set);
	for (size_t named = 0; named < count && named < MOST_NAMED; first++) {
		const struct thread_affinity *affinity = affinity_at(check, first);
		if (lies_within(affinity, cpu_set))
			bytes_print(&worker->allocator, &text, "%s1.%u.%u", named++ ? ", " : " (THREAD ",
			            be32toh(affinity->task) + 1, be32toh(affinity->thread) + 1);
	}
	bytes_print(&worker->allocator, &text, count > MOST_NAMED ? ", ...)" : ")");
	catalog_add(check->catalog, 0, CATALOG_NOTE, 0, text.items);
}

/* The threads from `first` to before `end` are on one host. Each CPU set is checked once, at its first thread. */
static void examine_host(struct affinity_check *check, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++) {
		const struct thread_affinity *cpu_set = affinity_at(check, i);
		size_t count = 0, j = first;
		for (; j < end; j++) {
			bool is_within = lies_within(affinity_at(check, j), cpu_set);
			if (is_within && j < i && lies_within(cpu_set, affinity_at(check, j)))
				break;
			count += is_within;
		}
		if (j == end && count > cpu_set->placement.capacity && check->groups++ < MOST_NOTES)
			note_group(check, cpu_set, first, count);
	}
}

void oversubscription_note(struct catalog *catalog, const struct spooled_process *processes, size_t process_count)
{
	struct worker *worker = catalog->worker;
	struct affinity_check check = {.catalog = catalog};
	for (size_t i = 0; i < process_count; i++)
		add_threads(&check, &processes[i]);
	dictionary_unite(worker, &check.threads);

	size_t count = worker->rank == 0 ? check.threads.places.count : 0;
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && affinity_at(&check, end)->host == affinity_at(&check, first)->host)
			end++;
		examine_host(&check, first, end);
	}
	if (check.groups > MOST_NOTES) {
		struct bytes text = {0};
		bytes_print(&worker->allocator, &text, "threads share a core: in %zu more places",
		            check.groups - MOST_NOTES);
		catalog_add(catalog, 0, CATALOG_NOTE, 0, text.items);
	}
	worker_free(check.threads.store.items);
}
