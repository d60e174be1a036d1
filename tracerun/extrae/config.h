/* config.h: collects Extrae's configuration, from its XML file or its variables, and translates it to our settings. */
#ifndef TRACERUN_EXTRAE_CONFIG_H
#define TRACERUN_EXTRAE_CONFIG_H

#include <glib.h>
#include <stdbool.h>

struct extrae_config {
	GHashTable
		*settings; /* from a name without TRACECC_ to its value; those in lower case make up the trace's path */
	GString *record;   /* changes, such as ",+io" */
	GPtrArray *counter_sets;
	unsigned mpi_levels, sample_levels;
	bool has_file;
	bool is_repeated; /* an earlier tracerun has already warned of the file's unsupported features */
};

/* It lasts until tracerun executes the program. */
struct extrae_config *extrae_config_new(void);

/* How to translate one of Extrae's values. The actions marked "name" are given the name of a setting or a source. */
enum extrae_action {
	ACTION_NONE,
	ACTION_TEXT,       /* name */
	ACTION_TIME,       /* name; 500u or 10M */
	ACTION_BYTES,      /* name */
	ACTION_SWITCH,     /* name */
	ACTION_SOURCE,     /* name */
	ACTION_NOT_SOURCE, /* name */
	ACTION_TRACING,
	ACTION_MODE,
	ACTION_MEGABYTES, /* for each process */
	ACTION_COUNTER_SET,
	ACTION_MPI_LEVELS, /* 1-3 or 1,2,5 */
	ACTION_SAMPLE_LEVELS,
	ACTION_CONTROL_FILE,
};

/* An empty value changes nothing. */
bool extrae_config_take(struct extrae_config *extrae, enum extrae_action action, const char *name, const char *value,
                        GError **error);

/* Reads yes, no, 1 or 0. */
bool extrae_config_parse_switch(const char *value, bool *on, GError **error);

/* Puts the result in the environment, where a TRACECC_ variable that is already set stays as it is. Returns the folder
 * that the trace needs, or NULL. */
const char *extrae_config_export(struct extrae_config *extrae);

/* Each warns, once, of every enabled feature that Tracecc lacks. */
bool extrae_xml_read(struct extrae_config *extrae, const char *path, GError **error);
bool extrae_variables_read(struct extrae_config *extrae, GError **error);

#endif
