/* What workers do together: sorting, uniting, writing one file, and failing. cmocka's checks are for the main thread. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "paraver-writer/prv/prv_file.h"
#include "paraver-writer/workers/dictionary.h"
#include "paraver-writer/workers/router.h"
#include "paraver-writer/workers/thread_transport.h"
#include "test/harness/unit.h"

static const char *const folders[] = {"/nonexistent", ".", NULL};
static char said[1024];
static _Atomic int successes;

static void remember(const char *message)
{
	snprintf(said + strlen(said), sizeof said - strlen(said), "%s", message);
}

static void require(struct worker *worker, bool condition, const char *what)
{
	if (!condition)
		worker_fail(worker, "%s", what);
}

static void run_worker(struct transport *transport, void *job)
{
	struct worker worker = {transport, (size_t)transport->rank, (size_t)transport->size, .say = remember};
	successes += worker_run(&worker, *(void (**)(void *))job, &worker);
	worker_free_all(&worker);
}

static void run(int workers, void (*job)(void *worker), const char *failure)
{
	*said = '\0';
	successes = 0;
	thread_transport_run(workers, run_worker, &job);
	assert_string_equal(said, failure);
	assert_int_equal(successes, *failure ? 0 : workers);
}

/* Returns the sum of the second words, as a check that the items are the same. */
static uint64_t read_in_order(struct sorter *sorter)
{
	struct sorter_item previous = {{0}};
	uint64_t sum = 0;
	sorter_rewind(sorter);
	for (const struct sorter_item *item; (item = sorter_peek(sorter)); sorter_pop(sorter)) {
		require(sorter->host->allocator->context, !sorter_item_less(item, &previous), "out of order");
		previous = *item;
		sum += item->words[1];
	}
	return sum;
}

static void sort_more_runs_than_fit(void *context)
{
	struct worker *worker = context;
	uint64_t seed = 1, sum = 0;
	struct sorter sorter;
	worker->sorting.folders = folders;
	sorter_open(&sorter, &worker->sorting);
	for (int run = 0; run < 700; run++) {
		for (int i = 0; i < 100; i++) {
			*sorter_add(&sorter) = (struct sorter_item){{random_next(&seed) % 7, seed, random_next(&seed)}};
			sum += sorter.items[sorter.count - 1].words[1];
		}
		sorter_spill(&sorter);
	}
	for (int reading = 0; reading < 2; reading++)
		require(worker, read_in_order(&sorter) == sum, "items changed");
	sorter_close(&sorter);
}

TEST(sorts_in_several_passes)
{
	run(1, sort_more_runs_than_fit, "");
}

static void flood_one_worker(void *context)
{
	struct worker *worker = context;
	uint64_t seed = worker->rank << 32, sent = 0;
	struct sorter sorter;
	struct router router;
	worker->sorting.folders = folders;
	sorter_open(&sorter, &worker->sorting);
	router_open(&router, worker, &sorter);
	for (uint64_t i = 0; i < 8000 + 500 * worker->rank; sent += i++)
		*router_add(&router, i % 64 ? 3 : (uint32_t)(i / 64 % worker->size)) =
			(struct sorter_item){{random_next(&seed), i}};
	router_close(&router);
	require(worker, router.shuffle.received.capacity <= 8 << 20, "flooded");
	uint64_t sums[2] = {sent, read_in_order(&sorter)};
	worker_reduce(worker, sums, 2, REDUCE_SUM);
	require(worker, sums[0] == sums[1], "items changed");
	sorter_close(&sorter);
}

TEST(routes_in_bounded_turns)
{
	run(20, flood_one_worker, "");
}

static void unite_overlapping_sets(void *context)
{
	struct worker *worker = context;
	struct dictionary dictionary = {0};
	char text[16];
	for (size_t number = 300; worker->rank != 2 && number--;)
		if (number % worker->size == worker->rank || number % worker->size == 2)
			dictionary_add(worker, &dictionary, text, (size_t)snprintf(text, sizeof text, "%03zu", number));
	dictionary_unite(worker, &dictionary);
	require(worker, dictionary.places.count == 300, "wrong count");
	for (size_t number = 0; number < 300; number++)
		require(worker,
		        dictionary_find(&dictionary, text, (size_t)snprintf(text, sizeof text, "%03zu", number)) ==
		                number,
		        "wrong number");
}

TEST(unites_dictionaries_in_order)
{
	run(7, unite_overlapping_sets, "");
}

static const char file_name[] = "test_workers.out";
static uint64_t file_bytes;
static bool funnels;

static char byte_at(uint64_t offset)
{
	return (char)(offset ^ offset >> 8 ^ offset >> 16);
}

/* Texts are empty, tiny, exactly one piece, or several pieces long. */
static void write_uneven_texts(void *context)
{
	static const uint64_t sizes[] = {0, 0, 1, 1000, 1 << 20, 700000, 2500000};
	struct worker *worker = context;
	struct prv_file file;
	uint64_t seed = 3, offset = 0;
	prv_file_open(&file, worker, file_name, false, 42);
	file.is_shared = !funnels;
	for (int round = 0; round < 8; round++) {
		for (size_t turn = 0; turn < worker->size; turn++) {
			uint64_t size = sizes[random_next(&seed) % (sizeof sizes / sizeof *sizes)];
			struct bytes *text = prv_file_text(&file);
			ARRAY_RESERVE(&worker->allocator, *text, text->count + size);
			for (uint64_t i = 0; (file.leader + turn) % worker->size == worker->rank && i < size; i++)
				text->items[text->count++] = byte_at(offset + i);
			offset += size;
		}
		prv_file_share(&file, round == 7);
		require(worker, !file.due_bytes || file.due_offset % (1 << 20) == 0, "not aligned");
		prv_file_write(&file);
	}
	prv_file_finish(&file);
	prv_file_close(&file);
	if (worker->rank == 0)
		file_bytes = offset;
}

TEST(writes_one_file_in_aligned_pieces)
{
	for (int way = 0; way < 2; way++) {
		funnels = way;
		run(4, write_uneven_texts, "");
		FILE *file = fopen(file_name, "r");
		uint64_t right = 0;
		for (int byte; (byte = getc_unlocked(file)) != EOF && (char)byte == byte_at(right);)
			right++;
		fclose(file);
		unlink(file_name);
		assert_int_equal(right, file_bytes);
	}
}

static void fail_on_two_workers(void *context)
{
	struct worker *worker = context;
	worker_reduce_one(worker, 1, REDUCE_SUM);
	if (worker->rank % 2 && worker->rank > 2)
		worker_fail(worker, "worker %zu", worker->rank);
	for (;;)
		worker_reduce_one(worker, 1, REDUCE_SUM);
}

TEST(a_failure_ends_all_and_is_said_once)
{
	run(6, fail_on_two_workers, "worker 3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sorts_in_several_passes),
		cmocka_unit_test(routes_in_bounded_turns),
		cmocka_unit_test(unites_dictionaries_in_order),
		cmocka_unit_test(writes_one_file_in_aligned_pieces),
		cmocka_unit_test(a_failure_ends_all_and_is_said_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
