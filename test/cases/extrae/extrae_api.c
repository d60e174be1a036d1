/* A program written for Extrae.
 * flags: -g -lseqtrace
 * expect: label 1000 End 3
 * expect: label 1000 Compute 3
 * expect: event 2000 7 2
 * expect: event 2001 8 2
 * expect: event 3000 * 2
 * expect: region kernel 2
 * expect: region above 1
 * expect: event 40000003 1 1
 * expect: event 40000012 0 1
 * expect: event 40000012 1 1
 */
#include <extrae_user_events.h>

__attribute__((noinline)) void kernel(void)
{
	Extrae_user_function(1);
	Extrae_user_function(0);
}

__attribute__((noinline)) void begin(void)
{
	Extrae_user_function_at_level(1, 1);
}

__attribute__((noinline)) void above(void)
{
	begin();
	Extrae_user_function(0);
}

int main(void)
{
	extrae_type_t type = 1000, types[] = {2000, 2001};
	extrae_value_t values[] = {0, 1}, pair[] = {7, 8};
	char *labels[] = {"End", "Compute"};
	unsigned count = 2, major, minor, revision;
	int wrong = Extrae_is_initialized() != EXTRAE_NOT_INITIALIZED;
	Extrae_init();
	wrong |= Extrae_is_initialized() != EXTRAE_INITIALIZED_EXTRAE_INIT;
	Extrae_get_version(&major, &minor, &revision);
	wrong |= EXTRAE_VERSION_NUMBER(major, minor, revision) != EXTRAE_VERSION;

	Extrae_define_event_type(&type, "Phase", &count, values, labels);
	for (int i = 0; i < 3; i++) {
		Extrae_event(type, 1);
		Extrae_eventandcounters(type, 0);
	}
	Extrae_nevent(2, types, pair);
	Extrae_neventandcounters(2, types, pair);
	Extrae_counters();
	Extrae_next_hwc_set();
	kernel();
	kernel();
	above();
	Extrae_flush();

	MPItrace_event(3000, 1);
	Extrae_shutdown();
	Extrae_event(3000, 2);
	Extrae_restart();
	SEQtrace_event(3000, 3);
	Extrae_fini();
	Extrae_event(3000, 4);
	return wrong;
}
