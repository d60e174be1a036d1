#include "tracerun/extrae/config.h"

#include <string.h>

#include "base/ranges.h"
#include "base/system/job_environment.h"
#include "events/trace_name.h"
#include "tools-common/error.h"
#include "tracerun/extrae/exported.h"

enum { MOST_LEVELS = 64 };

struct extrae_config *extrae_config_new(void)
{
	static struct extrae_config extrae;
	extrae.settings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	extrae.record = g_string_new("");
	extrae.counter_sets = g_ptr_array_new();
	return &extrae;
}

/* Takes ownership of the value. */
static bool set(struct extrae_config *extrae, const char *name, char *value)
{
	g_hash_table_insert(extrae->settings, (void *)name, value);
	return true;
}

bool extrae_config_parse_switch(const char *value, bool *on, GError **error)
{
	*on = g_ascii_strcasecmp(value, "yes") == 0 || g_str_equal(value, "1");
	return *on || g_ascii_strcasecmp(value, "no") == 0 || g_str_equal(value, "0") ||
	       error_set(error, 0, "\"%s\" is neither yes (1) nor no (0)", value);
}

static bool take_switch(struct extrae_config *extrae, enum extrae_action action, const char *name, const char *value,
                        GError **error)
{
	bool on;
	if (!extrae_config_parse_switch(value, &on, error))
		return false;
	if (action == ACTION_SWITCH)
		set(extrae, name, g_strdup(on ? "1" : "0"));
	else if (action == ACTION_TRACING && !on)
		set(extrae, "MODE", g_strdup("off"));
	else if (action == ACTION_SOURCE || (action == ACTION_NOT_SOURCE && on))
		g_string_append_printf(extrae->record, ",%c%s", on && action == ACTION_SOURCE ? '+' : '-', name);
	return true;
}

static bool take_time(struct extrae_config *extrae, const char *name, const char *value, GError **error)
{
	static const struct {
		const char *theirs, *ours;
		double factor;
	} units[] = {{"n", "ns", 1},  {"ns", "ns", 1}, {"u", "us", 1},  {"us", "us", 1}, {"m", "ms", 1},
	             {"ms", "ms", 1}, {"s", "s", 1},   {"M", "min", 1}, {"H", "h", 1},   {"D", "h", 24}};
	char *unit = "";
	double number = g_ascii_isdigit(*value) ? g_ascii_strtod(value, &unit) : -1;
	if (number == 0)
		return set(extrae, name, g_strdup("0"));
	for (size_t i = 0; number > 0 && i < G_N_ELEMENTS(units); i++)
		if (g_str_equal(unit + strspn(unit, " "), units[i].theirs))
			return set(extrae, name, g_strdup_printf("%.15g%s", number * units[i].factor, units[i].ours));
	return error_set(error, 0, "\"%s\" is not a time: give a number and n, u, m, s, M (minutes), H or D", value);
}

static bool take_size(struct extrae_config *extrae, const char *name, const char *value, const char *unit,
                      uint32_t sharers, GError **error)
{
	guint64 number;
	if (!g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT64 / sharers, &number, NULL))
		return error_set(error, 0, "\"%s\" is not a whole number of %s", value, unit);
	return set(extrae, name, g_strdup_printf("%" G_GUINT64_FORMAT "%s", number * sharers, unit));
}

/* We record every level down to the deepest. */
static bool take_levels(unsigned *deepest, const char *value, GError **error)
{
	struct ranges levels;
	if (!ranges_parse_ranks(value, &levels))
		return error_set(error, 0, "\"%s\" is not a list of levels such as 1-3", value);
	for (unsigned i = 0; i < levels.count; i++)
		*deepest = (unsigned)MAX(*deepest, MIN(levels.items[i].last, MOST_LEVELS));
	return true;
}

static bool take_counter_set(struct extrae_config *extrae, const char *value)
{
	g_auto(GStrv) names = g_strsplit_set(value, ", \t\r\n", -1);
	GString *list = g_string_new("");
	for (char **name = names; *name; name++)
		if (**name)
			g_string_append_printf(list, "%s%s", list->len ? "," : "", *name);
	g_ptr_array_add(extrae->counter_sets, g_string_free(list, FALSE));
	return true;
}

static bool take_mode(struct extrae_config *extrae, const char *value, GError **error)
{
	if (g_ascii_strcasecmp(value, "burst") == 0 || g_ascii_strcasecmp(value, "bursts") == 0)
		return set(extrae, "MODE", g_strdup("burst"));
	return g_ascii_strcasecmp(value, "detail") == 0 ||
	       error_set(error, 0, "\"%s\" is neither detail nor burst", value);
}

bool extrae_config_take(struct extrae_config *extrae, enum extrae_action action, const char *name, const char *value,
                        GError **error)
{
	if (!*value)
		return true;
	switch (action) {
	case ACTION_NONE:
		return true;
	case ACTION_TEXT:
		return set(extrae, name, g_strdup(value));
	case ACTION_TIME:
		return take_time(extrae, name, value, error);
	case ACTION_BYTES:
		return take_size(extrae, name, value, "B", 1, error);
	case ACTION_MEGABYTES:
		return take_size(extrae, "MAX_SIZE", value, "MB", MAX(1, job_environment_read().ranks), error);
	case ACTION_MODE:
		return take_mode(extrae, value, error);
	case ACTION_COUNTER_SET:
		return take_counter_set(extrae, value);
	case ACTION_MPI_LEVELS:
		return take_levels(&extrae->mpi_levels, value, error);
	case ACTION_SAMPLE_LEVELS:
		return take_levels(&extrae->sample_levels, value, error);
	case ACTION_CONTROL_FILE:
		return set(extrae, "WINDOW", g_strconcat("file:", value, NULL));
	default:
		return take_switch(extrae, action, name, value, error);
	}
}

/* The runtime overwrites a trace whose name is set, so if the old trace must be kept, a free name is chosen here. */
static char *output_path(const struct extrae_config *extrae)
{
	const char *folder = g_hash_table_lookup(extrae->settings, "folder"),
		   *whole = g_hash_table_lookup(extrae->settings, "name"),
		   *name = whole ?: g_hash_table_lookup(extrae->settings, "prefix");
	if (!name)
		return folder ? g_build_filename(folder, "/", NULL) : NULL;
	g_autofree char *stem = g_build_filename(folder && *name != '/' ? folder : "", name, NULL);
	struct trace_name trace;
	trace_name_parse(&trace, stem);
	bool keeps_old = !whole || g_strcmp0(g_hash_table_lookup(extrae->settings, "overwrite"), "0") == 0;
	while (keeps_old && g_file_test(trace_name_prv(&trace).text, G_FILE_TEST_EXISTS))
		trace.number++;
	return g_strdup(trace_name_prv(&trace).text);
}

static const char *own_value(const char *variable)
{
	const char *value = g_getenv(variable);
	value = value ? value + strspn(value, " \t\r\n") : "";
	return *value ? value : NULL;
}

/* In the user's TRACECC_RECORD, changes (+io) apply on top of Extrae's choices, and a plain list replaces them. */
static void export_record(const struct extrae_config *extrae)
{
	const char *own = own_value("TRACECC_RECORD");
	if (!extrae->record->len || (own && *own != '+' && *own != '-'))
		return;
	g_autofree char *changes = g_strjoin(",", extrae->record->str + 1, own, NULL);
	g_setenv("TRACECC_RECORD", changes, TRUE);
	exported_remember("TRACECC_RECORD", extrae->record->str + 1);
}

static void combine(struct extrae_config *extrae)
{
	bool samples = g_hash_table_contains(extrae->settings, "SAMPLING");
	unsigned levels = MAX(extrae->mpi_levels, samples ? extrae->sample_levels : 0);
	if (!samples && extrae->has_file && !g_hash_table_contains(extrae->settings, "MODE"))
		set(extrae, "SAMPLING", g_strdup("off"));
	if (levels)
		set(extrae, "CALLERS", g_strdup_printf("%u", levels));

	GPtrArray *sets = extrae->counter_sets;
	if (sets->len < 2)
		g_hash_table_remove(extrae->settings, "ROTATE");
	else if (!g_hash_table_contains(extrae->settings, "ROTATE"))
		set(extrae, "ROTATE", g_strdup("0"));
	g_ptr_array_add(sets, NULL);
	if (sets->pdata[0])
		set(extrae, "COUNTERS", g_strjoinv(";", (char **)sets->pdata));

	char *output = output_path(extrae);
	if (output)
		set(extrae, "OUTPUT", output);
}

const char *extrae_config_export(struct extrae_config *extrae)
{
	const char *folder = own_value("TRACECC_OUTPUT") ? NULL : g_hash_table_lookup(extrae->settings, "folder");
	GHashTableIter settings;
	void *name, *value;
	combine(extrae);
	export_record(extrae);
	for (g_hash_table_iter_init(&settings, extrae->settings); g_hash_table_iter_next(&settings, &name, &value);) {
		g_autofree char *variable = g_strconcat("TRACECC_", name, NULL);
		if (g_ascii_islower(*(char *)name) || own_value(variable))
			continue;
		g_setenv(variable, value, TRUE);
		exported_remember(variable, value);
	}
	return folder;
}
