#include "analyzer/analyses/cfg/sections.h"

#include <errno.h>
#include <math.h>

#include "analyzer/read/lines.h"

enum { MOST_BYTES = 1 << 24 };

struct cfg_entry {
	unsigned line;
	char text[];
};

/* Takes over the key. */
static void add_entry(struct cfg_section *section, unsigned line, char *key, const char *text)
{
	struct cfg_entry *entry = g_malloc(sizeof *entry + strlen(text) + 1);
	entry->line = line;
	g_strstrip(memcpy(entry->text, text, strlen(text) + 1));
	g_ptr_array_add(section->memory, entry);
	g_hash_table_insert(section->entries, g_strstrip(key), entry);
}

/* Early versions of Paraver had other names for some of the places where a function applies. */
static const char *todays_place(const char *place)
{
	static const char *const names[][2] = {{"ptask", "appl"},
	                                       {"compose1", "topcompose1"},
	                                       {"compose2", "topcompose2"},
	                                       {"topcompose", "topcompose2"}};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (g_str_equal(place, names[i][0]))
			return names[i][1];
	return place;
}

/* Such as { 2, { {task, Adding}, {thread, Useful} } }. Among compose functions, a level stands for its compose function.
 * One place may come many times, for a window's extra compose functions; those that do nothing are left out. */
static void add_functions(struct cfg_section *section, unsigned line, const char *key, const char *text)
{
	g_auto(GStrv) pieces = g_strsplit_set(text, "{}", 0);
	for (char **piece = pieces; *piece; piece++) {
		char *comma = strchr(g_strchug(*piece), ',');
		if (!comma || !g_ascii_isalpha(**piece))
			continue;
		*comma = '\0';
		const char *place = todays_place(g_strchomp(*piece)), *name = g_strstrip(comma + 1);
		const char *prefix = strstr(place, "compose") ? "window_compose_functions "
		                     : g_str_equal(key, "window_compose_functions")
		                             ? "window_compose_functions compose_"
		                             : "window_selected_functions ";
		if (!g_str_has_prefix(place, "extra") || !g_str_equal(name, "As Is"))
			add_entry(section, line, g_strconcat(prefix, place, NULL), name);
	}
}

/* Such as: compose1 Prod { 1, { 1 2.5 } } */
static void add_parameters(struct cfg_section *section, unsigned line, const char *key, const char *text)
{
	size_t place_end = strcspn(text, " {"), name_end = strcspn(text, "{");
	g_autofree char *place = g_strndup(text, place_end);
	add_entry(section, line,
	          g_strdup_printf("%s %s%.*s", key, todays_place(place), (int)(name_end - place_end), text + place_end),
	          text + name_end);
}

static void add_line(struct cfg_section *section, unsigned number, char *line)
{
	g_strdelimit(line, "\t", ' ');
	size_t length = strcspn(line, " :");
	g_autofree char *key = g_strndup(line, length);
	char *text = g_strstrip(line + length + (line[length] == ':'));
	if (g_str_equal(key, "window_selected_functions") || g_str_equal(key, "window_compose_functions")) {
		add_functions(section, number, key, text);
	} else if (g_str_equal(key, "window_semantic_module")) {
		add_parameters(section, number, key, text);
	} else if (g_str_equal(key, "window_filter_module")) {
		length = strcspn(text, " ");
		add_entry(section, number, g_strdup_printf("%s %.*s", key, (int)length, text), text + length);
	} else {
		add_entry(section, number, g_strdup(key), g_str_equal(key, "window_level") ? todays_place(text) : text);
	}
}

static void free_section(void *section)
{
	g_hash_table_unref(((struct cfg_section *)section)->entries);
	g_free(section);
}

GPtrArray *sections_read(const char *path, GPtrArray *memory)
{
	g_auto(Lines) lines = lines_open(path, NULL);
	if (!lines.file)
		tool_exit(EXIT_FAILURE, "cannot read %s: %s.", path, g_strerror(errno));
	lines.only_line_feeds = false;
	GPtrArray *sections = g_ptr_array_new_with_free_func(free_section);
	size_t bytes = 0;
	unsigned number = 1;
	for (char *line; (line = lines_next(&lines)); number++) {
		if ((bytes += strlen(line) + 1) > MOST_BYTES)
			tool_exit(EXIT_FAILURE, "%s is larger than 16 MiB, which is the limit for a configuration.",
			          path);
		bool is_table = g_str_has_prefix(line, "< NEW ANALYZER2D");
		if (is_table || g_str_has_prefix(line, "< NEW DISPLAYING WINDOW")) {
			struct cfg_section section = {path, number, is_table,
			                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
			                              memory};
			g_ptr_array_add(sections, g_memdup2(&section, sizeof section));
		} else if (sections->len && g_ascii_isalpha(*line)) {
			add_line(sections->pdata[sections->len - 1], number, line);
		}
	}
	if (!sections->len)
		tool_exit(EXIT_FAILURE,
		          "%s is no Paraver configuration: it has no line \"< NEW DISPLAYING WINDOW\" in ASCII.", path);
	return sections;
}

void section_fail(const struct cfg_section *section, const char *key, const char *format, ...)
{
	const struct cfg_entry *entry = g_hash_table_lookup(section->entries, key);
	va_list values;
	va_start(values, format);
	char *what = g_strdup_vprintf(format, values);
	va_end(values);
	tool_exit(EXIT_FAILURE, "%s:%u: %s.", section->path, entry ? entry->line : section->line, what);
}

const char *section_text(const struct cfg_section *section, const char *key, const char *absent)
{
	const struct cfg_entry *entry = g_hash_table_lookup(section->entries, key);
	return entry ? entry->text : absent;
}

const char *section_last_key(const struct cfg_section *section, const char *const *keys)
{
	const char *last = keys[0];
	for (unsigned line = 0; *keys; keys++) {
		const struct cfg_entry *entry = g_hash_table_lookup(section->entries, *keys);
		if (entry && entry->line > line) {
			line = entry->line;
			last = *keys;
		}
	}
	return last;
}

struct cfg_parameter section_numbers(const struct cfg_section *section, const char *key)
{
	static const char between[] = " ,{}";
	const char *text = section_text(section, key, "");
	struct cfg_parameter numbers = {g_new(double, strlen(text) / 2 + 1), 0};
	g_ptr_array_add(section->memory, numbers.items);
	for (char *end; *(text += strspn(text, between)); text = end) {
		double number = numbers.items[numbers.count++] = g_ascii_strtod(text, &end);
		if (end == text || isnan(number) || !strchr(between, *end))
			section_fail(section, key, "'%.*s' is not a number", (int)MIN(strcspn(text, between), 40),
			             text);
	}
	return numbers;
}

double section_number(const struct cfg_section *section, const char *key, double absent)
{
	struct cfg_parameter numbers = section_numbers(section, key);
	if (numbers.count > 1)
		section_fail(section, key, "%s takes one number, with a point before any fraction", key);
	return numbers.count ? numbers.items[0] : absent;
}

bool section_flag(const struct cfg_section *section, const char *key, bool absent)
{
	const char *text = section_text(section, key, NULL);
	return text ? g_ascii_strcasecmp(text, "true") == 0 || g_str_equal(text, "1") : absent;
}

unsigned section_choice(const struct cfg_section *section, const char *key, const char *const *choices)
{
	const char *text = section_text(section, key, choices[0]);
	for (unsigned i = 0; choices[i]; i++)
		if (g_ascii_strcasecmp(text, choices[i]) == 0)
			return i;
	section_fail(section, key, "'%s' is not supported as %s", text, key);
}
