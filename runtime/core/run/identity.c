#include "runtime/core/run/identity.h"

#include <errno.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/system/job_environment.h"
#include "runtime/core/system/clock.h"

struct process_identity this_process;

void identity_read(void)
{
	struct job_environment job = job_environment_read();
	this_process.id = (struct spool_process){.run = job.job >> 1, .rank = job.rank, .ranks = job.ranks};
	this_process.node_ranks = job.node_ranks;
	gethostname(this_process.host, sizeof this_process.host - 1);
	snprintf(this_process.program, sizeof this_process.program, "%s",
	         *program_invocation_short_name ? program_invocation_short_name : "trace");
}

void identity_start_run(struct spool_instant start)
{
	struct spool_process *id = &this_process.id;
	id->pid = (uint32_t)getpid();
	id->start = start;
	if (!id->clock)
		id->clock = clock_identity(this_process.host);
	this_process.own_run = hash_word(hash_word(id->clock, id->pid), start.ns) >> 1;
	if (!id->ranks)
		id->run = this_process.own_run;
}
