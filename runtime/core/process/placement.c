#include "runtime/core/process/placement.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "runtime/core/files/outbox.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/system/kernel_file.h"
#include "runtime/core/system/own_stack.h"

enum { MOST_THREADS_A_CORE = 8 };

static THREAD_LOCAL int shown_cpu; /* plus 1 */

struct variable_list {
	char text[SPOOL_TEXT_BYTES / 2];
	size_t length;
};

static void add_variable(struct variable_list *variables, const char *name)
{
	const char *value = getenv(name);
	size_t room = sizeof variables->text - variables->length;
	if (value && *value && variables->length < sizeof variables->text)
		variables->length += (size_t)snprintf(variables->text + variables->length, room, " %s=%s", name, value);
}

static void note_run(void *unused)
{
	(void)unused;
	static const char *const others[] = {"SLURM_JOB_ID",    "SLURM_STEP_ID", "PBS_JOBID",     "LSB_JOBID",
	                                     "FLUX_JOB_ID",     "PJM_JOBID",     "OAR_JOB_ID",    "JOB_ID",
	                                     "OMP_NUM_THREADS", "OMP_PLACES",    "OMP_PROC_BIND", "OMP_SCHEDULE",
	                                     "OMP_WAIT_POLICY"};
	struct variable_list variables = {.length = 0};
	for (size_t i = 0; i < sizeof others / sizeof *others; i++)
		add_variable(&variables, others[i]);
	for (const struct setting *setting = settings_table; setting->name; setting++)
		add_variable(&variables, setting->name);
	definition_note(PARAVER_RUN_NOTE "%s", variables.length ? variables.text : " the default settings");
}

/* The hardware threads of the core that has the first of `allowed`; none if the system does not say. */
static cpu_set_t core_of(const cpu_set_t *allowed)
{
	char path[80], list[64];
	size_t cpu = 0;
	while (!CPU_ISSET(cpu, allowed))
		cpu++;
	snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list", cpu);
	struct ranges siblings = {0};
	if (*kernel_file_read(path, list, sizeof list))
		ranges_parse_ranks(list, &siblings);

	cpu_set_t core = {0};
	for (cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (ranges_hold(&siblings, cpu))
			CPU_SET(cpu, &core);
	return core;
}

/* Spools the CPUs on which the row's thread may run, if they have changed. Needs the lock. */
static void record_cpus(struct thread *thread)
{
	cpu_set_t allowed, common;
	if (recording_phase != PHASE_RECORDING ||
	    sched_getaffinity(thread->row ? thread->tid : getpid(), sizeof allowed, &allowed) != 0)
		return;
	uint32_t hash = (uint32_t)hash_bytes(0, &allowed, sizeof allowed);
	if (hash == thread->cpus_hash)
		return;
	thread->cpus_hash = hash;
	outbox_allow_cpus(&allowed);

	struct spool_placement placement = {.row = thread->row, .capacity = (uint32_t)CPU_COUNT(&allowed)};
	cpu_set_t core = placement.capacity <= MOST_THREADS_A_CORE ? core_of(&allowed) : (cpu_set_t){0};
	CPU_AND(&common, &core, &allowed);
	bool is_one_core = CPU_EQUAL(&common, &allowed);
	placement.capacity = is_one_core ? 1 : placement.capacity;
	memcpy(placement.cpus, is_one_core ? &core : &allowed, sizeof placement.cpus);
	spool_append(&(struct spool_chunk_parts){CHUNK_PLACEMENT, &placement, .fixed_bytes = sizeof placement});
}

void placement_follow(struct thread *thread)
{
	int error = errno, cpu = sched_getcpu() + 1;
	errno = error;
	if (LIKELY(cpu == shown_cpu) || thread->paused || row_is_device(thread))
		return;
	shown_cpu = cpu;
	thread_value(thread, TYPE_CPU, cpu);
}

static void record_own_cpus(struct thread *thread)
{
	HOLD(&core_lock);
	thread->tid = gettid();
	record_cpus(thread);
}

static void begin(struct thread *thread)
{
	static _Atomic bool has_noted;
	if (!atomic_exchange(&has_noted, true))
		own_stack_run(note_run, NULL);
	record_own_cpus(thread);
	placement_follow(thread);
}

/* Records the CPUs again, since runtimes and programs bind threads that have already begun. */
static void finish(void)
{
	thread_report_loss();
	struct thread *self = thread_acquire_unsettled();
	HOLD(&core_lock);
	FOR_EACH_ROW (thread)
		if (thread->in_use && !row_is_device(thread) && (thread->tid || !thread->row))
			record_cpus(thread);
	thread_release(self);
}

struct observer placement_observer = {
	.thread_begin = begin, .thread_end = record_own_cpus, .finish = finish, .finishes_alone = true};
