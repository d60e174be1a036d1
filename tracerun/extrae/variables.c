/* variables.c: the EXTRAE_ variables, which apply when there is no XML file. */
#include <string.h>

#include "tools-common/tool.h"
#include "tracerun/extrae/config.h"

/* A variable that is not here gets a warning, unless its value is 0. */
static const struct extrae_variable {
	const char *name;
	enum extrae_action action;
	const char *ours;
} variables[] = {
	{"INITIAL_MODE", ACTION_MODE, NULL},          {"ON", ACTION_TRACING, NULL},
	{"BURST_THRESHOLD", ACTION_TIME, "BURST"},    {"DIR", ACTION_TEXT, "SPOOL"},
	{"FINAL_DIR", ACTION_TEXT, "folder"},         {"PROGRAM_NAME", ACTION_TEXT, "prefix"},
	{"FILE_SIZE", ACTION_MEGABYTES, NULL},        {"COUNTERS", ACTION_COUNTER_SET, NULL},
	{"MPI_CALLER", ACTION_MPI_LEVELS, NULL},      {"SAMPLING_CALLER", ACTION_SAMPLE_LEVELS, NULL},
	{"SAMPLING_PERIOD", ACTION_TIME, "SAMPLING"}, {"CONTROL_FILE", ACTION_CONTROL_FILE, NULL},
	{"RUSAGE", ACTION_SOURCE, "rusage"},          {"PTHREAD_LOCKS", ACTION_SWITCH, "PTHREAD_LOCKS"},
	{"PTHREAD_LOCKS", ACTION_SOURCE, "pthread"},  {"DISABLE_MPI", ACTION_NOT_SOURCE, "mpi"},
	{"DISABLE_OMP", ACTION_NOT_SOURCE, "openmp"}, {"DISABLE_PTHREAD", ACTION_NOT_SOURCE, "pthread"},
};

/* These ask for what Tracecc always does, or are handled elsewhere. */
#define IGNORED                                                                                       \
	"^(CONFIG_FILE|HOME|LABELS|(MPI|OMP|PTHREAD|FUNCTIONS)_COUNTERS_ON|MPI_STATISTICS|OMP_LOCKS|" \
	"SAMPLING_VARIABILITY|CONTROL_TIME)$"

#define PREFIX "EXTRAE_"

static bool is_known(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
		if (g_str_equal(name, variables[i].name))
			return true;
	return g_regex_match_simple(IGNORED, name, G_REGEX_RAW, 0);
}

bool extrae_variables_read(struct extrae_config *extrae, GError **error)
{
	for (const struct extrae_variable *variable = variables; variable < variables + G_N_ELEMENTS(variables);
	     variable++) {
		g_autofree char *name = g_strconcat(PREFIX, variable->name, NULL), *value = g_strdup(g_getenv(name));
		if (value && !extrae_config_take(extrae, variable->action, variable->ours, g_strstrip(value), error)) {
			g_prefix_error(error, "%s: ", name);
			return false;
		}
	}
	g_auto(GStrv) names = g_listenv();
	for (char **name = names; *name; name++)
		if (g_str_has_prefix(*name, PREFIX) && !is_known(*name + strlen(PREFIX)) && *g_getenv(*name) &&
		    !g_str_equal(g_getenv(*name), "0"))
			tool_say_on_first_rank("%s is not supported, and is ignored.", *name);
	return true;
}
