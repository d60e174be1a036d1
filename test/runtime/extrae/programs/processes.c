/* One process of a runtime that numbers its processes itself. Each sends to the next, and all meet through files.
 *
 * usage: processes ID COUNT JOB */
#include <extrae.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { JOB_TYPE = 9000 };

static unsigned id, count;

static unsigned task_id(void)
{
	return id;
}

static unsigned task_count(void)
{
	return count;
}

static void await(const char *stage, const char *job, unsigned which, const char *mode)
{
	char name[64];
	snprintf(name, sizeof name, "%s.%s.%u", job, stage, which);
	FILE *file;
	while (!(file = fopen(name, mode)))
		usleep(1000);
	fclose(file);
}

static void report(extrae_user_communication_types_t end, unsigned partner, unsigned size)
{
	extrae_user_communication_t message = {.type = end, .size = size, .partner = partner};
	extrae_combined_events_t events;
	Extrae_init_CombinedEvents(&events);
	events.nCommunications = 1;
	events.Communications = &message;
	Extrae_emit_CombinedEvents(&events);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	Extrae_set_taskid_function(task_id);
	Extrae_set_numtasks_function(task_count);
	Extrae_set_barrier_tasks_function(abort);
	id = (unsigned)strtoul(argv[1], NULL, 10);
	count = (unsigned)strtoul(argv[2], NULL, 10);
	Extrae_init();
	Extrae_event(JOB_TYPE, strtoul(argv[3], NULL, 10));

	unsigned before = (id + count - 1) % count;
	report(EXTRAE_USER_SEND, (id + 1) % count, 100 + id);
	await("sent", argv[3], id, "w");
	for (unsigned other = 0; other < count; other++)
		await("sent", argv[3], other, "r");
	report(EXTRAE_USER_RECV, before, 100 + before);
	await("go", "all", 0, "r");
	Extrae_fini();
	return 0;
}
