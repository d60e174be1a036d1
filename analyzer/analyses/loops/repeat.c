#include "analyzer/analyses/loops/repeat.h"

enum { PROBES = 3, PROBE_ENTRIES = 1 << 16 };

static inline uint32_t token_at(struct sequence_reader *reader, uint64_t position)
{
	return sequence_at(reader, position).token;
}

/* Raises `reach` and sets `best` for a beginning of the tokens that comes twice or more, and so reaches further. */
static void probe(const uint32_t *tokens, size_t count, size_t *reach, uint64_t *best)
{
	for (size_t length = 1; 2 * length <= count; length++) {
		size_t same = 0;
		while (length + same < count && tokens[same] == tokens[length + same])
			same++;
		if (same < length)
			continue;
		if (length + same > *reach) {
			*reach = length + same;
			*best = length;
		}
		/* A length within a repetition can only find that repetition again. */
		length = same;
	}
}

uint64_t repeat_find_length(const struct sequence *sequence)
{
	struct sequence_reader *reader = g_new0(struct sequence_reader, 1);
	uint32_t *tokens = g_new(uint32_t, PROBE_ENTRIES);
	reader->sequence = sequence;
	size_t reach = 0;
	uint64_t length = 0;
	for (uint64_t place = 1; place <= PROBES; place++) {
		uint64_t first = sequence->count * place / (PROBES + 1);
		size_t count = MIN(sequence->count - first, PROBE_ENTRIES);
		for (size_t i = 0; i < count; i++)
			tokens[i] = token_at(reader, first + i);
		probe(tokens, count, &reach, &length);
	}
	g_free(tokens);
	g_free(reader);
	return length;
}

struct repeat_walk *repeat_walk_new(const struct sequence *sequence, uint64_t length)
{
	struct repeat_walk *walk = g_new0(struct repeat_walk, 1);
	walk->repeat.length = length;
	walk->reader.sequence = walk->ahead.sequence = sequence;
	return walk;
}

/* A set-up often ends with a loop's calls, so what is left over is taken to come first. The last iteration may lack a few. */
bool repeat_next(struct repeat_walk *walk)
{
	uint64_t length = walk->repeat.length, end = walk->reader.sequence->count;
	while (walk->position + length < end) {
		uint64_t first = walk->position, position = first;
		while (position + length < end &&
		       token_at(&walk->reader, position) == token_at(&walk->ahead, position + length))
			position++;
		walk->position = position + 1;
		uint64_t entries = position + length - first;
		if (entries + length / 4 >= LEAST_ITERATIONS * length) {
			uint64_t count = (entries + length / 4) / length;
			walk->repeat = (struct repeat){first + entries - MIN(entries, count * length), length, count};
			return true;
		}
	}
	return false;
}
