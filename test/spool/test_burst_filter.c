/* Random rows through burst mode's filter, against a plain model of what it should keep. */
#include <stdlib.h>

#include "spool/burst/filter.h"
#include "test/harness/unit.h"

enum { EVENTS = 20000, MOST_WORDS = 1 << 21, THRESHOLD = 1000, COUNTER = 42000050, USER_TYPE = 1000, DEEPEST = 12 };
enum { FUNCTION = 1, SEND, BARRIER, TASK, DEFINITIONS };

static const struct burst_definition meanings[DEFINITIONS] = {
	[FUNCTION] = {TYPE_USER_FUNCTION, 0, 0},
	[SEND] = {TYPE_MPI_POINT_TO_POINT, STATE_BLOCKING_SEND, 1},
	[BARRIER] = {TYPE_OMP_BARRIER, STATE_SYNCHRONIZATION, 1},
	[TASK] = {TYPE_OMP_TASK, STATE_RUNNING, 0},
};

struct words {
	uint64_t items[MOST_WORDS];
	size_t count;
};

struct sums {
	uint64_t bursts, burst_ticks, counted_in_bursts, counted, mpi_ticks, calls, messages, user_events;
};

static struct words input, output, other_output;

static struct burst_definition meaning_of(void *unused, uint32_t id)
{
	(void)unused;
	return meanings[id % DEFINITIONS];
}

/* The counter rises by 2 a tick, and is read at every event. Returns the time of the last. */
static uint64_t make_row(uint64_t seed, struct sums *model)
{
	uint8_t states[DEEPEST + 1] = {STATE_RUNNING};
	uint64_t ticks = 1, start = 1, *out = spool_put_timed(input.items, OP_BEGIN, STATE_RUNNING, ticks);
	for (int event = 0, depth = 0; event <= EVENTS; event++) {
		uint64_t step = 1 + random_next(&seed) % (random_next(&seed) % 8 ? THRESHOLD / 10 : 2 * THRESHOLD);
		uint32_t id = (uint32_t)(random_next(&seed) % (DEFINITIONS + 3));
		uint8_t before = states[depth];
		ticks += step;
		model->counted += 2 * step;
		model->mpi_ticks += before == STATE_BLOCKING_SEND ? step : 0;
		if (id && id < DEFINITIONS && depth < DEEPEST && event < EVENTS) {
			out = spool_put_timed(out, OP_ENTER, id, ticks);
			states[++depth] = replay_state_within(meanings[id].state, before);
			model->calls += id == SEND;
		} else if (id && depth && event < EVENTS) {
			out = spool_put_timed(out, OP_LEAVE, 0, ticks);
			depth--;
		} else {
			out = spool_put_wide(spool_put_timed(out, OP_MARK, 0, ticks), USER_TYPE, 1);
			model->user_events++;
		}
		out = spool_put_wide(out, COUNTER, 2 * step);
		if (before == STATE_BLOCKING_SEND) {
			struct spool_message end = {spool_word(OP_SEND, 0, 3), .tag = event % 500};
			out = mempcpy(out, &end, sizeof end);
			model->messages++;
		}

		bool ends = before == STATE_RUNNING && (states[depth] != STATE_RUNNING || event == EVENTS);
		if (ends && ticks - start >= THRESHOLD) {
			model->bursts++;
			model->burst_ticks += ticks - start;
		}
		start = before == STATE_RUNNING ? start : ticks;
	}
	model->counted_in_bursts = 2 * model->burst_ticks;
	input.count = (size_t)(out - input.items);
	return ticks;
}

/* The words arrive about `stride` at a time. */
static void filter_input(size_t stride, uint64_t end_ticks, struct words *into)
{
	static struct burst_filter filter;
	filter = (struct burst_filter){.threshold = THRESHOLD, .tally.is_needed = true};
	uint64_t *buffer = malloc(BURST_OUTPUT_WORDS * sizeof *buffer);
	struct burst_pass pass = {meaning_of, NULL, 1, buffer, 0};
	into->count = 0;
	for (size_t count = 0; count < input.count;) {
		count = count + stride < input.count ? count + stride : input.count;
		for (bool more = true; more; into->count += pass.count) {
			more = burst_filter_run(&filter, &pass, input.items, count, 0,
			                        count == input.count ? &(struct replay_end){.ticks = end_ticks} : NULL);
			assert_in_range(into->count + pass.count, 0, MOST_WORDS);
			memcpy(into->items + into->count, buffer, pass.count * sizeof *buffer);
		}
	}
	assert_int_equal(filter.produced, into->count);
	free(buffer);
}

static struct sums sum_output(void)
{
	struct sums sums = {0};
	uint64_t ticks = 0, start = 0, end = 0;
	for (const uint64_t *word = output.items; word < output.items + output.count;
	     word += spool_length(spool_operation(*word))) {
		unsigned operation = spool_operation(*word);
		uint32_t type = operation == OP_VALUE || operation == OP_WIDE_VALUE ? spool_high(*word) : 0;
		uint64_t value = type ? (uint64_t)spool_value(word) : 0;
		if (operation == OP_BASE) {
			assert_true(word[1] >= ticks);
			ticks = word[1];
		} else if (operation == OP_ENTER) {
			start = ticks;
		} else if (operation == OP_LEAVE) {
			sums.bursts++;
			sums.burst_ticks += (end = ticks) - start;
		}
		sums.messages += operation == OP_SEND ? spool_argument(*word) : 0;
		sums.counted += type == COUNTER ? value : 0;
		sums.counted_in_bursts += type == COUNTER && ticks == end ? value : 0;
		sums.mpi_ticks += type == TYPE_GAP_MPI_TIME ? value : 0;
		sums.calls += type == TYPE_GAP_P2P_CALLS ? value : 0;
		sums.user_events += type == USER_TYPE;
	}
	return sums;
}

TEST(keeps_the_long_computations_and_loses_no_sum)
{
	for (uint64_t seed = 0; seed < 20; seed++) {
		struct sums model = {0};
		filter_input(MOST_WORDS, make_row(seed << 32, &model), &output);
		struct sums got = sum_output();
		assert_true(model.bursts > 100);
		assert_memory_equal(&got, &model, sizeof got);
	}
}

/* A merge after a kill relies on this. */
TEST(gives_the_same_words_however_they_arrive)
{
	uint64_t end = make_row(1, &(struct sums){0});
	filter_input(MOST_WORDS, end, &output);
	for (size_t stride = 1; stride < 10000; stride *= 7) {
		filter_input(stride, end, &other_output);
		assert_int_equal(other_output.count, output.count);
		assert_memory_equal(other_output.items, output.items, output.count * sizeof *output.items);
	}
}

TEST(takes_any_words_within_its_bounds)
{
	static const uint32_t types[] = {COUNTER, USER_TYPE, TYPE_CPU, TYPE_MPI_SEND_SIZE};
	for (uint64_t round = 0, seed = 0; round < 20; round++) {
		/* Each round favours one operation, to fill the table that it feeds. */
		for (input.count = 0; input.count < EVENTS; input.count++) {
			uint64_t bits = random_next(&seed), choice = bits % 4 ? round : bits >> 8;
			input.items[input.count] =
				spool_word((enum spool_operation)(1 + choice % (OP_COUNT - 1)),
			                   (uint32_t)(bits >> 20) % 300, types[(bits >> 40) % 4] + (bits >> 50) % 200);
		}
		filter_input(1000, seed, &output);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_the_long_computations_and_loses_no_sum),
	                                   cmocka_unit_test(gives_the_same_words_however_they_arrive),
	                                   cmocka_unit_test(takes_any_words_within_its_bounds)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
