#include "runtime/addresses/samplers.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/addresses/pmu.h"
#include "runtime/common/kernel_event.h"
#include "runtime/sampling/source.h"

/* A signal costs more than the fault itself. The period is prime, so that it does not keep step with a loop. */
enum { EXACT_FAULTS = 16384, THINNED_PERIOD = 31 };

enum { MOST_SAMPLERS = 5, SPE_BYTES = 1 << 16, SPE_READING_NS = 4000000 };

enum sampler_role {
	SAMPLES_FAULTS,
	SAMPLES_ACCESSES,
	LEADS_NEXT, /* only counts: Intel's newer CPUs sample loads in its group alone */
	SAMPLES_SPE,
	PACES_SPE,
};

/* The first unit that the machine has is used, with those of its events that it has. */
static const struct precise_event {
	const char *unit, *terms;
	enum sampler_role role;
	unsigned period, precision;
} precise_events[] = {{"cpu", "mem-loads-aux", LEADS_NEXT, 0, 0},
                      {"cpu", "mem-loads", SAMPLES_ACCESSES, 200003, 2},
                      {"cpu", "mem-stores", SAMPLES_ACCESSES, 200003, 2},
                      {"cpu_core", "mem-loads-aux", LEADS_NEXT, 0, 0},
                      {"cpu_core", "mem-loads", SAMPLES_ACCESSES, 200003, 2},
                      {"cpu_core", "mem-stores", SAMPLES_ACCESSES, 200003, 2},
                      /* Without swfilt, which came with Linux 6.14, IBS cannot leave out the kernel. */
                      {"ibs_op", "cnt_ctl,swfilt", SAMPLES_ACCESSES, 16 * 62501, 0},
                      {"arm_spe_0", "load_filter,store_filter,jitter", SAMPLES_SPE, 1 << 19, 0},
                      {0}};

static struct sampler_plan {
	enum sampler_role role;
	struct perf_event_attr attributes;
} plans[MOST_SAMPLERS];
static unsigned plan_count;
static bool thins_faults;

/* One for each plan. */
static THREAD_LOCAL struct sampler {
	struct perf_event_mmap_page *page; /* NULL unless it is open */
	uint8_t *packets;                  /* SPE's */
	int fd;
} samplers[MOST_SAMPLERS];

static THREAD_LOCAL uint32_t faults_taken, fault_period;

static size_t ring_bytes(void)
{
	return 2 * (size_t)getpagesize();
}

static void close_sampler(struct sampler *sampler)
{
	struct sampler closing = *sampler;
	*sampler = (struct sampler){0};
	if (closing.packets)
		munmap(closing.packets, SPE_BYTES);
	if (closing.page) {
		munmap(closing.page, ring_bytes());
		kernel_event_close(closing.fd);
	}
}

static void *map_buffer(int fd, size_t bytes, size_t offset)
{
	void *buffer = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
	return buffer == MAP_FAILED ? NULL : buffer;
}

static const char *open_sampler(unsigned index)
{
	const struct sampler_plan *plan = &plans[index];
	struct sampler *sampler = &samplers[index];
	int leader = index && plan[-1].role == LEADS_NEXT && sampler[-1].page ? sampler[-1].fd : -1;
	const char *failure = plan->role == SAMPLES_SPE ? kernel_event_open(&plan->attributes, 0, -1, &sampler->fd)
	                                                : sampling_open_event(&plan->attributes, leader, &sampler->fd);
	if (failure)
		return failure;
	if (!(sampler->page = map_buffer(sampler->fd, ring_bytes(), 0))) {
		kernel_event_close(sampler->fd);
	} else if (plan->role == SAMPLES_SPE) {
		sampler->page->aux_offset = ring_bytes();
		sampler->page->aux_size = SPE_BYTES;
		if (!(sampler->packets = map_buffer(sampler->fd, SPE_BYTES, ring_bytes())))
			close_sampler(sampler);
	}
	return sampler->page ? NULL : "its buffer cannot be locked in memory; raise ulimit -l";
}

static void restart(unsigned index)
{
	if (plans[index].role == SAMPLES_SPE || plans[index].role == LEADS_NEXT)
		ioctl(samplers[index].fd, PERF_EVENT_IOC_ENABLE, 0);
	else
		ioctl(samplers[index].fd, PERF_EVENT_IOC_REFRESH, 1);
}

/* Keeps the plan only if its event opens, and leaves that event open. */
static const char *add_plan(enum sampler_role role, struct perf_event_attr attributes, uint64_t period)
{
	attributes.sample_period = period;
	attributes.sample_type = role == SAMPLES_SPE ? 0 : RECORDS_SAMPLE_TYPE;
	attributes.wakeup_events = role == SAMPLES_ACCESSES; /* else PEBS holds its samples back */
	attributes.disabled = 1;
	plans[plan_count] = (struct sampler_plan){role, attributes};
	const char *failure = open_sampler(plan_count);
	plan_count += !failure;
	return failure;
}

static const char *add_kernel_plan(enum sampler_role role, const char *name, uint64_t period)
{
	return add_plan(role, kernel_event_attributes(kernel_event_named(name)), period);
}

static const char *add_precise_plans(void)
{
	const char *unit = NULL, *failure = NULL;
	for (const struct precise_event *event = precise_events; event->unit; event++) {
		struct perf_event_attr attributes = {
			.size = sizeof attributes, .exclude_kernel = 1, .precise_ip = event->precision & 3};
		if ((unit && strcmp(unit, event->unit) != 0) ||
		    !pmu_describe(PMU_FOLDER, event->unit, event->terms, &attributes))
			continue;
		unit = event->unit;
		const char *reason = add_plan(event->role, attributes, event->period);
		if (!reason && event->role == SAMPLES_SPE)
			reason = add_kernel_plan(PACES_SPE, "perf::TASK-CLOCK", SPE_READING_NS);
		failure = failure ? failure : reason;
	}
	return unit ? failure : "the machine has no PEBS, SPE, or IBS with Linux 6.14";
}

/* The kernel counts a minor fault once it is resolved. It counts one of any kind when it begins, and the signal would then
 * make it begin again for ever. */
const char *samplers_choose(bool thins, const char **lack)
{
	thins_faults = thins;
	const char *failure = add_kernel_plan(SAMPLES_FAULTS, "perf::MINOR-FAULTS", 1);
	*lack = failure ? failure : add_precise_plans();
	samplers_close();
	return failure;
}

const char *samplers_open(void)
{
	const char *failure = NULL;
	faults_taken = 0;
	fault_period = 1;
	for (unsigned i = 0; i < plan_count; i++) {
		const char *reason = open_sampler(i);
		if (reason)
			failure = reason;
		else
			restart(i);
	}
	return failure;
}

void samplers_close(void)
{
	for (unsigned i = MOST_SAMPLERS; i--;)
		close_sampler(&samplers[i]);
}

void samplers_forget(void)
{
	memset(samplers, 0, sizeof samplers);
	plan_count = 0;
}

bool samplers_have_sent(const siginfo_t *signal)
{
	for (unsigned i = 0; i < plan_count; i++)
		if (samplers[i].page && (signal->si_code == POLL_HUP || signal->si_code == POLL_IN) &&
		    signal->si_fd == samplers[i].fd)
			return true;
	return false;
}

static struct ring_reader records_of(const struct perf_event_mmap_page *page)
{
	return (struct ring_reader){(const uint8_t *)page + page->data_offset, page->data_size, page->data_tail,
	                            __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE)};
}

/* The kernel publishes the packets when the event stops. */
static struct ring_reader packets_of(const struct sampler *sampler)
{
	ioctl(sampler->fd, PERF_EVENT_IOC_DISABLE, 0);
	return (struct ring_reader){sampler->packets, SPE_BYTES, sampler->page->aux_tail,
	                            __atomic_load_n(&sampler->page->aux_head, __ATOMIC_ACQUIRE)};
}

void samplers_read(sample_taker *take, void *context)
{
	for (unsigned i = 0; i < plan_count; i++) {
		enum sampler_role role = plans[i].role;
		if (!samplers[i].page || role == PACES_SPE)
			continue;
		struct ring_reader ring = role == SAMPLES_SPE ? packets_of(&samplers[i]) : records_of(samplers[i].page);
		for (struct address_sample sample;
		     (role == SAMPLES_SPE ? records_next_spe : records_next)(&ring, &sample);) {
			if (role == SAMPLES_FAULTS) {
				sample = (struct address_sample){TYPE_FAULT_ADDRESS, sample.instruction,
				                                 .address = sample.address};
				faults_taken++;
			}
			if (sample.type && sample.address)
				take(context, &sample, role == SAMPLES_FAULTS ? fault_period : 0);
		}
	}
}

void samplers_go_on(void)
{
	for (unsigned i = 0; i < plan_count; i++) {
		struct perf_event_mmap_page *page = samplers[i].page;
		if (!page)
			continue;
		if (plans[i].role == SAMPLES_FAULTS && thins_faults && faults_taken >= EXACT_FAULTS &&
		    fault_period == 1 && ioctl(samplers[i].fd, PERF_EVENT_IOC_PERIOD, &(uint64_t){THINNED_PERIOD}) == 0)
			fault_period = THINNED_PERIOD;
		struct ring_reader ring = records_of(page);
		bool has_stopped = records_next(&ring, &(struct address_sample){0}) || samplers[i].packets;
		__atomic_store_n(&page->data_tail, ring.end, __ATOMIC_RELEASE);
		if (samplers[i].packets)
			__atomic_store_n(&page->aux_tail, page->aux_head, __ATOMIC_RELEASE);
		if (has_stopped)
			restart(i);
	}
}
