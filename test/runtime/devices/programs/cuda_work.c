/* Feeds the CUDA source's translation with calls and work from standard input, one a line:
 *
 *	call NAME NUMBER CORRELATION    a whole call; NAME starts with "cuda" for the runtime's
 *	enter NAME NUMBER CORRELATION   and `leave`, for those that nest
 *	kernel|copy|memset DEVICE STREAM CORRELATION START END NAME-or-BYTES
 *	place DEVICE FOLDER ADDRESS
 *	write, off, on, dropped COUNT
 *
 * A time is in nanoseconds since the last `call`, or 0 for none. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "runtime/devices/common/device_place.h"
#include "runtime/devices/cuda/api.h"
#include "runtime/devices/cuda/streams.h"

static uint64_t cupti_now(void)
{
	return clock_monotonic_ns() + 1700000000000000000;
}

static const char *word(void)
{
	return strtok(NULL, " \n");
}

static uint32_t number(void)
{
	return (uint32_t)strtoul(word(), NULL, 10);
}

static uint64_t enter(void)
{
	struct api_call call = {.name = word()};
	call.of_driver = !strstr(call.name, "cuda");
	call.number = number();
	call.correlation = number();
	return api_enter(&call);
}

static uint64_t time_since(uint64_t origin)
{
	long ns = strtol(word(), NULL, 10);
	return ns ? origin + (uint64_t)ns : 0;
}

static void add_work(enum cuda_work_kind kind, uint64_t origin)
{
	struct cuda_work work = {.kind = kind, .blocks = 6, .threads = 128};
	work.device = number();
	work.stream = number();
	work.correlation = number();
	work.start = time_since(origin);
	work.end = time_since(origin);
	if (kind == WORK_KERNEL)
		work.name = word();
	else
		work.bytes = strtoull(word(), NULL, 10);
	streams_add(&work);
}

static void set_clock(void)
{
	uint64_t before = clock_ticks(), ns = cupti_now();
	streams_set_clock(ns, before, clock_ticks());
}

int main(void)
{
	uint64_t tokens[8] = {0}, *token = tokens, origin = 0;
	streams_start();
	usleep(20000); /* the clock's rate settles */
	set_clock();
	for (char line[512]; fgets(line, sizeof line, stdin);) {
		const char *verb = strtok(line, " \n");
		if (strcmp(verb, "call") == 0) {
			api_leave(enter());
			origin = cupti_now();
		} else if (strcmp(verb, "enter") == 0) {
			*++token = enter();
		} else if (strcmp(verb, "leave") == 0 && token > tokens) {
			api_leave(*token--);
		} else if (strcmp(verb, "write") == 0) {
			streams_write(UINT64_MAX);
		} else if (strcmp(verb, "dropped") == 0) {
			streams_count_dropped(number());
		} else if (strcmp(verb, "place") == 0) {
			uint32_t device = number();
			const char *folder = word();
			streams_place_device(device, device_place(folder, word()));
		} else if (*verb == 'o') {
			process_pause(strcmp(verb, "off") == 0);
		} else {
			add_work(*verb == 'k' ? WORK_KERNEL : *verb == 'c' ? WORK_COPY : WORK_MEMSET, origin);
		}
	}
	usleep(50000); /* past the work's end */
	streams_finish();
}
