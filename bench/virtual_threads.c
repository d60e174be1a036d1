/* What a task runtime's reports cost: a task starts, enters its function, is suspended, resumes and ends.
 *
 * usage: virtual_threads TASKS */
#include <extrae_user_events.h>
#include <stdlib.h>

#include "timing.h"

enum { FUNCTION = 9010, LINE = 9011 };

int main(int argc, char **argv)
{
	long tasks = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	Extrae_init();
	Extrae_register_codelocation_type(FUNCTION, LINE, "Task function", "Task line");
	Extrae_register_stacked_type(LINE);
	double start = now_ns();
	for (unsigned task = 1; task <= tasks; task++) {
		Extrae_resume_virtual_thread(task);
		Extrae_event(LINE, (extrae_value_t)main);
		Extrae_suspend_virtual_thread();
		Extrae_resume_virtual_thread(task);
		Extrae_event(LINE, 0);
		Extrae_suspend_virtual_thread();
	}
	report("task", tasks, now_ns() - start);
	Extrae_fini();
	return 0;
}
