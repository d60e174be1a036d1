#include "analyzer/report/sources.h"

#include <string.h>
#include <sys/stat.h>

#include "analyzer/read/labels.h"
#include "events/label.h"

enum { LINES_BEFORE = 2, LINES_AFTER = 5, LONGEST_LINE = 200, LARGEST_FILE = 64 << 20 };

#define SOURCE_SUFFIX "\\.(c|cc|cp|cpp|cxx|c\\+\\+|cu|cuh|cl|h|hh|hpp|hxx|inl|ipp|tcc|tpp|f|for|fpp|ftn|f\\d\\d)$"

/* The file that the labels of source lines give for a location. */
struct source_search {
	const char *location;
	char *path;
	bool is_ambiguous;
};

/* A label is "12 (app.c) [12 (/src/app.c)]". Extrae's has no folder. */
static void match_label(void *context, G_GNUC_UNUSED uint32_t type, G_GNUC_UNUSED int64_t value, const char *label)
{
	struct source_search *search = context;
	if (!g_str_equal(label_location(label).text, search->location))
		return;
	const char *long_form = strstr(label, ") ["), *start = long_form ? strchr(long_form, '(') : NULL;
	char *path = start && g_str_has_suffix(start, ")]")
	                     ? g_strndup(start + 1, strlen(start) - strlen("()]"))
	                     : g_strndup(search->location, (gsize)(strrchr(search->location, ':') - search->location));
	search->is_ambiguous |= search->path && !g_str_equal(search->path, path);
	g_free(search->path);
	search->path = path;
}

static bool is_public(const char *path)
{
	struct stat status;
	g_autofree char *parent = g_path_get_dirname(path);
	return stat(path, &status) == 0 && status.st_mode & (S_ISDIR(status.st_mode) ? S_IXOTH : S_IROTH) &&
	       (g_str_equal(path, "/") || (!strstr(path, "/.") && is_public(parent)));
}

/* The root and the home folder hold too much to be trusted unless the user names them. */
static bool is_within(const char *path, const char *folder, bool was_named)
{
	g_autofree char *real = realpath(folder, NULL), *home = realpath(g_get_home_dir(), NULL);
	g_autofree char *prefix = real ? g_build_filename(real, "/", NULL) : NULL,
			*home_prefix = g_build_filename(home ? home : "/", "/", NULL);
	if (!prefix || !g_str_has_prefix(path, prefix))
		return false;
	const char *rest = path + strlen(prefix) - 1;
	return !strstr(rest, "/.") && (was_named || !g_str_has_prefix(home_prefix, prefix));
}

/* Looks for the path itself, and then for ever shorter ends of it in each folder. */
static char *find_file(const char *path, const GPtrArray *folders)
{
	char *real = g_path_is_absolute(path) ? realpath(path, NULL) : NULL;
	for (const char *end = path; end && !real; end = strchr(end + 1, '/')) {
		for (guint i = 0; i < folders->len && !real; i++) {
			g_autofree char *moved = g_build_filename(folders->pdata[i], end, NULL);
			real = realpath(moved, NULL);
		}
	}
	return real;
}

/* Returns NULL, or why the file is not shown. */
static const char *write_excerpt(const char *path, uint64_t line, const struct trace *trace, struct json *json)
{
	struct stat source, traced;
	g_autofree char *text = NULL;
	if (stat(path, &source) != 0 || !S_ISREG(source.st_mode) || source.st_size > LARGEST_FILE ||
	    !g_file_get_contents(path, &text, NULL, NULL))
		return "the file cannot be read.";

	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	uint64_t count = g_strv_length(lines), first = line > LINES_BEFORE ? line - LINES_BEFORE : 1;
	count -= count && !*lines[count - 1];
	if (line > count)
		return "the file has no such line, so it is not the one that was compiled.";
	json_bool(json, "isNewer", stat(trace->path, &traced) == 0 && source.st_mtime > traced.st_mtime);
	json_count(json, "line", line);
	json_count(json, "firstLine", first);
	json_begin(json, "lines", '[');
	for (uint64_t i = first; i <= MIN(line + LINES_AFTER, count); i++) {
		g_autofree char *start = g_strndup(g_strchomp(lines[i - 1]), LONGEST_LINE);
		json_text(json, NULL, start);
	}
	json_end(json, ']');
	return NULL;
}

/* Returns NULL, or why the source is not shown. */
static const char *write_source(const struct sources *sources, const struct trace *trace, const char *location,
                                struct json *json)
{
	struct source_search search = {location, NULL, false};
	g_autoptr(GArray) types = labels_types(trace->labels);
	for (guint i = 0; i < types->len; i++)
		labels_each_value(trace->labels, g_array_index(types, uint32_t, i), match_label, &search);
	g_autofree char *named = search.path, *trace_folder = g_path_get_dirname(trace->path);
	if (!named || !*named || search.is_ambiguous)
		return "the trace does not tell which file that is.";

	g_autoptr(GPtrArray) folders = g_ptr_array_new();
	for (char **folder = sources->folders; folder && *folder; folder++)
		g_ptr_array_add(folders, *folder);
	guint named_folders = folders->len;
	g_ptr_array_add(folders, ".");
	g_ptr_array_add(folders, trace_folder);
	g_autofree char *path = find_file(named, folders);
	bool is_trusted = path && is_public(path);
	for (guint i = 0; path && i < folders->len; i++)
		is_trusted |= is_within(path, folders->pdata[i], i < named_folders);

	/* One answer for all of these, so that the page does not tell which private files exist. */
	if (!is_trusted ||
	    !g_regex_match_simple(SOURCE_SUFFIX, path, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
		return "the file is missing, or private and outside the working folder and the trace's. --source "
		       "FOLDER adds a folder.";
	return write_excerpt(path, g_ascii_strtoull(strrchr(location, ':') + 1, NULL, 10), trace, json);
}

void sources_write(struct sources *sources, const struct trace *trace, const struct table *findings, struct json *json)
{
	json_begin(json, "sources", '[');
	for (size_t row = 0; !sources->are_left_out && row < findings->count / findings->width; row++) {
		const char *location = table_get_text(findings, row, "location");
		if (!location)
			continue;
		json_begin(json, NULL, '{');
		json_text(json, "location", location);
		const char *problem = write_source(sources, trace, location, json);
		json_text(json, "problem", problem);
		json_end(json, '}');
		sources->shown += !problem;
	}
	json_end(json, ']');
}
