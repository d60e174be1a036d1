/* xml.c: reads extrae.xml. An element applies if it and all its ancestors are enabled. */
#include <errno.h>
#include <libxml/parser.h>
#include <stdio.h>
#include <string.h>

#include "tools-common/error.h"
#include "tools-common/tool.h"
#include "tracerun/extrae/config.h"

enum { MOST_BYTES = 4 << 20 };

#define TEXT ""           /* the element's own text, in place of an attribute */
#define ENABLED "enabled" /* read even when it says no */

/* The supported elements, by their path below <trace>. One that asks for what Tracecc always does has no action. */
static const struct xml_rule {
	const char *path, *attribute;
	enum extrae_action action;
	const char *ours;
} rules[] = {
	{"", "initial-mode", ACTION_MODE, NULL},
	{"", ENABLED, ACTION_TRACING, NULL},
	{"/mpi", ENABLED, ACTION_SOURCE, "mpi"},
	{.path = "/mpi/counters"},
	{.path = "/mpi/comm-calls"},
	{"/openmp", ENABLED, ACTION_SOURCE, "openmp"},
	{.path = "/openmp/counters"},
	{.path = "/openmp/locks"},
	{.path = "/openmp/taskloop"},
	{"/pthread", ENABLED, ACTION_SOURCE, "pthread"},
	{"/pthread/locks", ENABLED, ACTION_SWITCH, "PTHREAD_LOCKS"},
	{.path = "/pthread/counters"},
	{"/input-output", ENABLED, ACTION_SOURCE, "io"},
	{"/syscall", ENABLED, ACTION_SOURCE, "syscall"},
	{"/dynamic-memory", ENABLED, ACTION_SOURCE, "memory"},
	{"/dynamic-memory/alloc", "threshold", ACTION_BYTES, "MEMORY_THRESHOLD"},
	{.path = "/dynamic-memory/free"},
	{"/cuda", ENABLED, ACTION_SOURCE, "cuda"},
	{"/opencl", ENABLED, ACTION_SOURCE, "opencl"},
	{"/openacc", ENABLED, ACTION_SOURCE, "openacc"},
	{.path = "/callers"},
	{"/callers/mpi", TEXT, ACTION_MPI_LEVELS, NULL},
	{"/callers/sampling", TEXT, ACTION_SAMPLE_LEVELS, NULL},
	{.path = "/user-functions"},
	{.path = "/user-functions/counters"},
	{.path = "/counters"},
	{.path = "/counters/cpu"},
	{"/counters/cpu/set", TEXT, ACTION_COUNTER_SET, NULL},
	{"/counters/cpu/set", "changeat-time", ACTION_TIME, "ROTATE"},
	{"/counters/cpu/set/sampling", TEXT, ACTION_TEXT, "SAMPLING"},
	{"/counters/resource-usage", NULL, ACTION_SOURCE, "rusage"},
	{"/counters/memory-usage", NULL, ACTION_SOURCE, "rusage"},
	{.path = "/storage"},
	{"/storage/trace-prefix", TEXT, ACTION_TEXT, "prefix"},
	{"/storage/size", TEXT, ACTION_MEGABYTES, NULL},
	{"/storage/temporal-directory", TEXT, ACTION_TEXT, "SPOOL"},
	{"/storage/final-directory", TEXT, ACTION_TEXT, "folder"},
	{.path = "/buffer"},
	{.path = "/trace-control"},
	{"/trace-control/file", TEXT, ACTION_CONTROL_FILE, NULL},
	{.path = "/others"},
	{.path = "/others/flush-sampling-buffer-at-instrumentation-point"},
	{"/burst", "threshold", ACTION_TIME, "BURST"},
	{.path = "/bursts"},
	{"/bursts/threshold", TEXT, ACTION_TIME, "BURST"},
	{.path = "/bursts/mpi-statistics"},
	{"/sampling", "period", ACTION_TIME, "SAMPLING"},
	{"/pebs-sampling", ENABLED, ACTION_SOURCE, "addresses"},
	{.path = "/pebs-sampling/loads"},
	{.path = "/pebs-sampling/stores"},
	{"/merge", ENABLED, ACTION_SWITCH, "MERGE"},
	{"/merge", TEXT, ACTION_TEXT, "name"},
	{"/merge", "overwrite", ACTION_SWITCH, "overwrite"},
};

/* Unsupported features, with advice: a whole element, or an attribute that is neither empty nor `harmless`. */
static const struct xml_unsupported {
	const char *path, *attribute, *harmless, *instead;
} unsupported[] = {
	{"", "type", "paraver", "the trace is for Paraver, and prv2dim converts it"},
	{"/user-functions", "list", "",
         "rebuild with --trace-functions and --trace-filter, or add +python to TRACECC_RECORD"},
	{"/counters/cpu", "starting-set-distribution", "cyclic", "the sets go to the ranks in turn"},
	{"/counters/cpu/set", "changeat-globalops", "0", "changeat-time rotates the sets"},
	{"/input-output", "internals", "no", "I/O within other calls is not shown"},
	{"/burst", "omp-summarization", "no", "the bursts within parallel regions are shown"},
	{"/buffer/size", NULL, NULL, "the buffers are small and need no tuning"},
	{"/buffer/circular", NULL, NULL, "TRACECC_WINDOW keeps a part of a run"},
	{"/trace-control/global-ops", NULL, NULL, "TRACECC_WINDOW takes times or a region's iterations"},
	{"/others/finalize-on-signal", NULL, NULL, "after any signal, traceprv merge makes the trace"},
};

struct xml_reader {
	struct extrae_config *extrae;
	const char *file;
	GHashTable *named; /* the features that already have a warning */
	GPtrArray *notes;
	guint distribution_note; /* its place among the notes, from 1 */
};

/* Takes ownership of the text. As in Extrae, a value such as $NAME$ comes from the environment. */
static char *expand(char *text)
{
	size_t length = strlen(g_strstrip(text));
	if (length < 3 || text[0] != '$' || text[length - 1] != '$')
		return text;
	text[length - 1] = '\0';
	char *value = g_strdup(g_getenv(text + 1) ? g_getenv(text + 1) : "");
	g_free(text);
	return g_strstrip(value);
}

/* Empty if there is none. */
static char *value_of(const xmlNode *element, const char *attribute)
{
	GString *text = g_string_new("");
	const xmlAttr *found = *attribute ? xmlHasProp(element, (const xmlChar *)attribute) : NULL;
	const xmlNode *first = !*attribute                                  ? element->children
	                       : found && found->type == XML_ATTRIBUTE_NODE ? found->children
	                                                                    : NULL;
	for (const xmlNode *part = first; part; part = part->next)
		if (part->type == XML_TEXT_NODE || part->type == XML_CDATA_SECTION_NODE)
			g_string_append(text, (const char *)part->content);
	return expand(g_string_free(text, FALSE));
}

/* Extrae's files give a counter's period under either name. */
static char *counter_sampling(const xmlNode *element)
{
	g_autofree char *counter = value_of(element, TEXT), *period = value_of(element, "period"),
			*frequency = value_of(element, "frequency");
	return g_strdup_printf("%s@%s", counter, *period ? period : frequency);
}

static bool follow(struct xml_reader *reader, const struct xml_rule *rule, const xmlNode *element, bool enabled,
                   GError **error)
{
	bool is_switch = !rule->attribute || g_str_equal(rule->attribute, ENABLED);
	if (!enabled && !(rule->attribute && is_switch))
		return true;
	g_autofree char *value = is_switch                                       ? g_strdup(enabled ? "yes" : "no")
	                         : g_str_has_suffix(rule->path, "/set/sampling") ? counter_sampling(element)
	                                                                         : value_of(element, rule->attribute);
	return extrae_config_take(reader->extrae, rule->action, rule->ours, value, error);
}

static void name_once(struct xml_reader *reader, const xmlNode *element, const char *path,
                      const struct xml_unsupported *feature)
{
	const char *attribute = feature && feature->attribute ? feature->attribute : "";
	if (!g_hash_table_add(reader->named, g_strconcat(path, " ", attribute, NULL)))
		return;
	bool is_nested = strrchr(path, '/') > path && !*attribute;
	g_autofree char *within = is_nested ? g_strdup_printf(" in <%s>", element->parent->name) : g_strdup("");
	g_ptr_array_add(reader->notes,
	                g_strdup_printf("%s:%ld: <%s%s%s>%s is not supported, and is ignored%s%s.", reader->file,
	                                xmlGetLineNo(element), element->name, *attribute ? " " : "", attribute, within,
	                                feature ? "; " : "", feature ? feature->instead : ""));
	if (g_str_equal(attribute, "starting-set-distribution"))
		reader->distribution_note = reader->notes->len;
}

static void name_unsupported(struct xml_reader *reader, const xmlNode *element, const char *path, bool is_supported)
{
	for (const struct xml_unsupported *feature = unsupported; feature < unsupported + G_N_ELEMENTS(unsupported);
	     feature++) {
		if (!g_str_equal(feature->path, path))
			continue;
		g_autofree char *value = feature->attribute ? value_of(element, feature->attribute) : NULL;
		if (!value || (*value && g_ascii_strcasecmp(value, feature->harmless) != 0))
			name_once(reader, element, path, feature);
	}
	if (!is_supported)
		name_once(reader, element, path, NULL);
}

static bool read_element(struct xml_reader *reader, const xmlNode *element, const char *path, GError **error)
{
	g_autofree char *state = value_of(element, ENABLED);
	if (!*state && *path) {
		if (g_hash_table_add(reader->named, g_strconcat(path, " " ENABLED, NULL)))
			g_ptr_array_add(reader->notes,
			                g_strdup_printf("%s:%ld: <%s> lacks enabled=\"yes\", and is ignored.",
			                                reader->file, xmlGetLineNo(element), element->name));
		return true;
	}
	bool enabled = true, is_supported = false, fine = !*state || extrae_config_parse_switch(state, &enabled, error);
	for (const struct xml_rule *rule = rules; fine && rule < rules + G_N_ELEMENTS(rules); rule++) {
		if (g_str_equal(rule->path, path)) {
			is_supported = true;
			fine = follow(reader, rule, element, enabled, error);
		}
	}
	if (!fine) {
		g_prefix_error(error, "%s:%ld: <%s>: ", reader->file, xmlGetLineNo(element), element->name);
		return false;
	}
	if (enabled)
		name_unsupported(reader, element, path, is_supported);
	for (const xmlNode *child = enabled && is_supported ? element->children : NULL; child; child = child->next) {
		if (child->type != XML_ELEMENT_NODE)
			continue;
		g_autofree char *below = g_strdup_printf("%s/%s", path, child->name);
		if (!read_element(reader, child, below, error))
			return false;
	}
	return true;
}

static bool read_document(struct extrae_config *extrae, const char *path, xmlDoc *document, GError **error)
{
	const xmlNode *root = xmlDocGetRootElement(document);
	if (document->intSubset && document->intSubset->entities)
		return error_set(error, 0, "%s: entities are not read; write their text in place", path);
	if (!xmlStrEqual(root->name, (const xmlChar *)"trace"))
		return error_set(error, 0, "%s:%ld: the outermost element is <%s>, where Extrae's is <trace>", path,
		                 xmlGetLineNo(root), root->name);

	g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	struct xml_reader reader = {extrae, path, named, notes, 0};
	if (!read_element(&reader, root, "", error))
		return false;
	for (guint i = 0; i < notes->len && !extrae->is_repeated; i++)
		if (i + 1 != reader.distribution_note || extrae->counter_sets->len > 1)
			tool_say_on_first_rank("%s", (const char *)notes->pdata[i]);
	return true;
}

/* Later errors mostly follow from the first. */
static void keep_first_error(void *first, xmlError *error)
{
	if (error->level >= XML_ERR_ERROR && !((xmlError *)first)->message)
		xmlCopyError(error, first);
}

/* libxml2 is given bytes, since it would take a path for a URL or for a compressed file. */
static bool load(const char *path, GString *text, GError **error)
{
	FILE *file = fopen(path, "re");
	g_string_set_size(text, MOST_BYTES + 1);
	g_string_truncate(text, file ? fread(text->str, 1, text->len, file) : 0);
	const char *fault = !file || ferror(file)    ? g_strerror(errno)
	                    : !text->len             ? "the file is empty"
	                    : text->len > MOST_BYTES ? "larger than the limit of 4 MiB"
	                                             : NULL;
	if (file)
		fclose(file);
	return !fault || error_set(error, 0, "%s: %s", path, fault);
}

bool extrae_xml_read(struct extrae_config *extrae, const char *path, GError **error)
{
	g_autoptr(GString) text = g_string_new("");
	if (!load(path, text, error))
		return false;
	extrae->has_file = true;
	xmlError first = {0};
	xmlSetStructuredErrorFunc(&first, (xmlStructuredErrorFunc)keep_first_error);
	xmlDoc *document = xmlReadMemory(text->str, (int)text->len, NULL, NULL, XML_PARSE_NONET | XML_PARSE_BIG_LINES);
	xmlSetStructuredErrorFunc(NULL, NULL);
	bool fine = document && !first.message
	                    ? read_document(extrae, path, document, error)
	                    : error_set(error, 0, "%s:%d: malformed XML: %s", path, first.line,
	                                first.message ? g_strchomp(g_strdelimit(first.message, "\n", ' '))
	                                              : "it cannot be parsed");
	xmlResetError(&first);
	xmlFreeDoc(document);
	return fine;
}
