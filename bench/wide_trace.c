/* Writes the trace of a ring of more ranks than this machine could run. Each step is a function that computes, a send, and
 * a receive.
 * usage: wide_trace RANKS MEGABYTES > wide.prv */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PHASE_NS = 1000000, PHASES = 3, STEP_BYTES = 315 };

static char *put(char *out, unsigned long number)
{
	char digits[24], *first = digits + sizeof digits;
	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	*out++ = ':';
	while (first < digits + sizeof digits)
		*out++ = *first++;
	return out;
}

static char *put_rank(char *out, unsigned long rank)
{
	return stpcpy(put(stpcpy(out, ":0:1"), rank + 1), ":1");
}

static char *put_start(char *out, const char *kind, unsigned long rank, unsigned long time)
{
	return put(put_rank(stpcpy(out, kind), rank), time);
}

/* The ranks start a phase one after the other, within its first half, in an order that changes. */
static unsigned long start_of(unsigned long phase, unsigned long rank, unsigned long ranks)
{
	return phase * PHASE_NS + (rank + phase * phase) % ranks * (PHASE_NS / 2) / ranks;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	unsigned long ranks = strtoul(argv[1], NULL, 10);
	unsigned long phases = PHASES * (strtoul(argv[2], NULL, 10) * 1000000 / STEP_BYTES / ranks);
	printf("#Paraver (01/01/2027 at 00:00):%lu_ns:1(%lu):1:%lu(", (phases + 1) * PHASE_NS, ranks, ranks);
	for (unsigned long rank = 0; rank < ranks; rank++)
		printf("1:1%s", rank + 1 < ranks ? "," : ")\n");

	for (unsigned long phase = 0; phase <= phases; phase++) {
		for (unsigned long turn = 0; turn < ranks; turn++) {
			static const char *const states[PHASES] = {":1\n", ":4\n", ":3\n"};
			static const char *const exits[PHASES] = {":50000001:0", ":60000019:0", ":50000001:0"};
			unsigned long rank = (turn + ranks - phase * phase % ranks) % ranks, next = (rank + 1) % ranks;
			unsigned long kind = phase % PHASES, begin = start_of(phase, rank, ranks);
			unsigned long end = phase < phases ? start_of(phase + 1, rank, ranks) : (phases + 1) * PHASE_NS;
			char text[512], *out = stpcpy(put(put_start(text, "1", rank, begin), end), states[kind]);
			out = stpcpy(put_start(out, "2", rank, begin), phase ? exits[kind] : "");
			if (phase < phases)
				out = kind ? put(stpcpy(out, ":50000001"), kind)
				           : put(stpcpy(out, ":60000019"), 1 + (unsigned long)rand() % 4);
			*out++ = '\n';
			if (kind == 1) {
				out = put_rank(put(put_start(out, "3", rank, begin), end), next);
				out = stpcpy(put(put(out, start_of(phase + 1, next, ranks)),
				                 start_of(phase + 2, next, ranks)),
				             ":4096:1\n");
			}
			fwrite(text, 1, (size_t)(out - text), stdout);
		}
	}
	return 0;
}
