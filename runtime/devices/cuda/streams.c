#include "runtime/devices/cuda/streams.h"

#include <demangle.h>
#include <stdlib.h>

#include "base/map.h"
#include "runtime/devices/common/device_clock.h"
#include "runtime/devices/cuda/launch_cache.h"

struct cuda_stream {
	struct map_key device_and_number;
	struct device_queue rows;
};
static struct map streams = MAP_OF(struct cuda_stream, UINT32_MAX);
enum { MOST_DEVICES = 256 };
static _Atomic uint32_t places[MOST_DEVICES];
static struct device_clock cupti_clock;
static uint64_t loaded, dropped, untimed, unlinked;

void streams_start(void)
{
	loaded = clock_ticks();
}

void streams_place_device(uint32_t device, uint32_t place)
{
	if (device < MOST_DEVICES)
		places[device] = place;
}

void streams_set_clock(uint64_t ns, uint64_t before, uint64_t after)
{
	device_clock_observe(&cupti_clock, ns, before, after);
}

void streams_count_dropped(uint64_t records)
{
	dropped += records;
}

/* Earlier work may be reported later, so a stream's row is there from the start. */
static struct cuda_stream *stream_of(const struct cuda_work *work)
{
	uint32_t number =
		streams.count < MOST_STREAMS || map_find(&streams, work->device, work->stream) ? work->stream : 0;
	struct cuda_stream *stream = map_get(&streams, work->device, number);
	uint32_t place = work->device < MOST_DEVICES ? places[work->device] : 0;
	if (stream && !*stream->rows.device)
		device_queue_open(&stream->rows, loaded, number, "CUDA-D%u.S", place ? place : work->device + 1);
	return stream;
}

struct cuda_kernel {
	struct map_key name_hash;
	uint32_t id;
};
static struct map kernels = MAP_OF(struct cuda_kernel, UINT32_MAX);

static uint32_t define_kernel(const char *mangled)
{
	struct cuda_kernel *kernel = map_get(&kernels, hash_text(0, mangled), 0);
	if (kernel && kernel->id)
		return kernel->id;
	char *name = mangled ? cplus_demangle_v3(mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP) : NULL;
	uint32_t id = definition_id(
		&(struct definition){.type = TYPE_CUDA_KERNEL, .state = STATE_RUNNING, .label = name ? name : mangled});
	free(name);
	return kernel ? kernel->id = id : id;
}

#define TRANSFER(number, name)                                                                                  \
	{                                                                                                       \
		{.type = TYPE_CUDA_TRANSFER, .value = number, .state = STATE_MEMORY_TRANSFER, .label = name}, 0 \
	}

static void describe(const struct cuda_work *work, struct device_command *command)
{
	static struct lazy_definition copies[] = {TRANSFER(3, "cudaMemcpy"), TRANSFER(7, "cudaMemcpyAsync")};
	static struct lazy_definition memsets[] = {TRANSFER(34, "cudaMemset"), TRANSFER(35, "cudaMemsetAsync")};
	if (work->kind == WORK_KERNEL) {
		command->frames[0] = define_kernel(work->name);
		command->values[0] = (struct device_value){TYPE_CUDA_BLOCKS, work->blocks};
		command->values[1] = (struct device_value){TYPE_CUDA_THREADS, work->threads};
		return;
	}
	command->frames[0] = definition_lazy_id(&(work->kind == WORK_COPY ? copies : memsets)[work->asynchronous]);
	command->values[0] = (struct device_value){TYPE_CUDA_SIZE, (int64_t)work->bytes};
	command->bytes = work->bytes;
	if (work->direction)
		command->note =
			definition_id(&(struct definition){.type = TYPE_CUDA_DIRECTION, .label = work->direction});
}

void streams_add(const struct cuda_work *work)
{
	struct launch_record launch = launch_cache_find(work->correlation);
	if (launch.paused)
		return;
	if (!work->start || work->end < work->start) {
		untimed++;
		return;
	}
	struct device_command command = {.start_ns = work->start,
	                                 .end_ns = work->end,
	                                 .start = device_clock_ticks(&cupti_clock, work->start),
	                                 .end = device_clock_ticks(&cupti_clock, work->end),
	                                 .launch = launch.origin};
	/* CUPTI's own mapping of the GPU's clock can be early by microseconds. The duration is what was measured. */
	if (command.start < launch.origin.ticks) {
		command.end += launch.origin.ticks - command.start;
		command.start = launch.origin.ticks;
	}
	struct cuda_stream *stream = stream_of(work);
	if (!stream) {
		dropped++;
		return;
	}
	unlinked += !launch.origin.ticks;
	describe(work, &command);
	device_queue_add(&stream->rows, &command);
}

void streams_write(uint64_t ticks)
{
	MAP_EACH (struct cuda_stream, stream, &streams)
		device_queue_write(&stream->rows, ticks);
}

void streams_finish(void)
{
	streams_write(UINT64_MAX);
	device_report_missing(dropped, "CUDA record(s) that CUPTI dropped");
	device_report_missing(untimed, "CUDA kernel(s) or transfer(s) that had not finished or had no times");
	if (unlinked)
		definition_note("some CUDA work has no line, because its launch is not known");
}
