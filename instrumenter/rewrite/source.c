#include "instrumenter/rewrite/source.h"

struct marker {
	size_t position; /* of the line that it speaks of */
	struct place place;
};

static void free_routine(void *data)
{
	struct routine *routine = data;
	g_free(routine->name);
	g_ptr_array_unref(routine->callees);
	g_array_unref(routine->variables);
	g_ptr_array_unref(routine->hooks);
	g_free(routine);
}

static void free_site(void *data)
{
	struct site *site = data;
	directive_free(site->directive);
	directive_free(site->end_directive);
	g_array_unref(site->loops);
	g_free(site);
}

static void clear_loop(void *data)
{
	struct loop *loop = data;
	g_free(loop->variable);
	g_free(loop->control);
}

static void clear_edit(void *data)
{
	g_free(((struct edit *)data)->text);
}

/* Escapes only what both a C and a Fortran compiler unescape. */
static const char *escape_file(const char *path)
{
	g_autoptr(GString) file = g_string_new(path);
	g_string_replace(file, "\\", "\\\\", 0);
	g_string_replace(file, "\"", "\\\"", 0);
	return g_intern_string(file->str);
}

const char *source_skip_byte_order_mark(const char *text)
{
	return text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0);
}

struct source *source_new(const char *path, const char *text, size_t size, struct source_kind kind)
{
	struct source *source = g_new0(struct source, 1);
	source->kind = kind;
	source->path = g_strdup(path);
	source->text = g_string_new(NULL);
	size_t mark = (size_t)(source_skip_byte_order_mark(text) - text);
	if (!g_str_has_prefix(text, "# 0 \"") && !g_str_has_prefix(text, "# 1 \""))
		place_print_marker(place_in_file(path, 1), source->text);
	g_string_append_len(source->text, text + mark, (gssize)(size - mark));
	if (source->text->str[source->text->len - 1] != '\n')
		g_string_append_c(source->text, '\n');
	source->line_starts = g_array_new(false, false, sizeof(size_t));
	source->markers = g_array_new(false, false, sizeof(struct marker));
	source->routines = g_ptr_array_new_with_free_func(free_routine);
	source->sites = g_ptr_array_new_with_free_func(free_site);
	source->blocks = g_ptr_array_new_with_free_func(g_free);
	source->jumps = g_array_new(false, false, sizeof(struct jump));
	source->edits = edits_new();
	source->words = g_ptr_array_new();
	source->system_files = g_hash_table_new(NULL, NULL);
	source->labels = g_hash_table_new(NULL, NULL);
	source->omissions = g_ptr_array_new_with_free_func(g_free);
	return source;
}

void source_free(struct source *source)
{
	g_ptr_array_unref(source->kind.folders);
	g_ptr_array_unref(source->kind.prefix_maps);
	g_free(source->path);
	g_string_free(source->text, true);
	g_array_unref(source->line_starts);
	g_array_unref(source->markers);
	g_ptr_array_unref(source->routines);
	g_ptr_array_unref(source->sites);
	g_ptr_array_unref(source->blocks);
	g_array_unref(source->jumps);
	g_array_unref(source->edits);
	g_ptr_array_unref(source->words);
	g_hash_table_unref(source->system_files);
	g_hash_table_unref(source->labels);
	g_ptr_array_unref(source->omissions);
	g_free(source);
}

void source_index_lines(struct source *source)
{
	const char *text = source->text->str, *end = text + source->text->len;
	for (const char *line = text; line < end; line = (const char *)memchr(line, '\n', (size_t)(end - line)) + 1) {
		size_t position = (size_t)(line - text);
		g_array_append_val(source->line_starts, position);
	}
}

struct place place_in_file(const char *path, unsigned line)
{
	return (struct place){escape_file(path), line, false};
}

bool place_read_marker(struct place *place, const char *line, bool *enters)
{
	if (*line++ != '#')
		return false;
	line += strspn(line, " \t");
	line += g_str_has_prefix(line, "line") ? strlen("line") : 0;
	line += strspn(line, " \t");
	if (!g_ascii_isdigit(*line))
		return false;
	char *rest = NULL;
	place->line = (unsigned)strtoul(line, &rest, 10);
	rest += strspn(rest, " \t");
	if (*rest != '"')
		return true;
	const char *name = ++rest;
	while (*rest && *rest != '"' && *rest != '\n')
		rest += rest[0] == '\\' && rest[1] && rest[1] != '\n' ? 2 : 1;
	g_autofree char *file = g_strndup(name, (size_t)(rest - name)), *flags = g_strndup(rest, strcspn(rest, "\n"));
	place->file = g_intern_string(file);
	place->system = strchr(flags, '3');
	*enters = strchr(flags, '1');
	return true;
}

static bool is_in_system_folder(const struct source *source, const char *file)
{
	const GPtrArray *folders = source->kind.system_folders;
	g_autofree char *path = folders ? g_strcompress(file) : NULL;
	g_autofree char *whole = folders ? g_canonicalize_filename(path, NULL) : NULL;
	g_autofree char *real = folders ? realpath(whole, NULL) : NULL;
	for (guint i = 0; real && i < folders->len; i++)
		if (g_str_has_prefix(whole, folders->pdata[i]) || g_str_has_prefix(real, folders->pdata[i]))
			return true;
	return !real;
}

bool source_note_marker(struct source *source, size_t position)
{
	const char *line = source->text->str + position;
	struct marker marker = {position + strcspn(line, "\n") + 1, source_place(source, position)};
	bool enters = false;
	if (!place_read_marker(&marker.place, line, &enters))
		return false;
	/* GCC also flags what a system header's macro expands to in the user's file. */
	if (enters && marker.place.system && is_in_system_folder(source, marker.place.file))
		g_hash_table_add(source->system_files, (void *)marker.place.file);
	source->is_from_clang |= g_str_equal(marker.place.file, "<command line>"); /* GCC's has a hyphen */
	g_array_append_val(source->markers, marker);
	return true;
}

/* Returns how many elements start at or before `position`. Each starts with its position. */
static guint count_up_to(GArray *array, size_t position)
{
	guint low = 0, high = array->len, size = g_array_get_element_size(array);
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (*(const size_t *)(array->data + (size_t)middle * size) <= position)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct place source_place(const struct source *source, size_t position)
{
	guint count = count_up_to(source->markers, position);
	if (!count)
		return place_in_file(source->path, 1);
	struct marker marker = g_array_index(source->markers, struct marker, count - 1);
	marker.place.line +=
		count_up_to(source->line_starts, position) - count_up_to(source->line_starts, marker.position);
	return marker.place;
}

bool source_is_system(const struct source *source, size_t position)
{
	return g_hash_table_contains(source->system_files, source_place(source, position).file);
}

void place_print_marker(struct place place, GString *text)
{
	g_string_append_printf(text, "# %u \"%s\"%s\n", place.line, place.file, place.system ? " 3" : "");
}

char *source_locate(const struct source *source, size_t position)
{
	struct place place = source_place(source, position);
	g_autofree char *file = g_strcompress(place.file);
	return g_strdup_printf("%s:%u", file, place.line);
}

bool source_complain(const struct source *source, size_t position, GError **error, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments), *place = source_locate(source, position);
	va_end(arguments);
	return problem_set(error, PROBLEM_FAILURE, "%s: %s", place, message);
}

void source_omit(struct source *source, size_t position, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *reason = g_strdup_vprintf(format, arguments), *place = source_locate(source, position);
	va_end(arguments);
	g_ptr_array_add(source->omissions, g_strdup_printf("%s: not traced: %s", place, reason));
}

static char *mapped_file(const struct source *source, struct place place)
{
	g_autofree char *file = g_strcompress(place.file);
	for (guint i = source->kind.prefix_maps->len; i-- > 0;) {
		const char *map = source->kind.prefix_maps->pdata[i], *replacement = strrchr(map, '=');
		if (replacement && strncmp(file, map, (size_t)(replacement - map)) == 0)
			return g_strconcat(replacement + 1, file + (replacement - map), NULL);
	}
	return g_strdup(file + (g_str_has_prefix(file, "./") ? 2 : 0));
}

/* GCC's preprocessor spells the letters beyond ASCII as \U000000e9. */
static gboolean decode_letter(const GMatchInfo *match, GString *result, void *unused)
{
	(void)unused;
	g_autofree char *digits = g_match_info_fetch(match, 1);
	g_string_append_unichar(result, (gunichar)strtoul(digits, NULL, 16));
	return false;
}

static char *decode_letters(const char *text)
{
	if (!strstr(text, "\\U00"))
		return g_strdup(text);
	g_autoptr(GRegex) letter = g_regex_new("\\\\U(00[[:xdigit:]]{6})", G_REGEX_RAW, 0, NULL);
	return g_regex_replace_eval(letter, text, -1, 0, 0, decode_letter, NULL, NULL);
}

char *source_describe(const struct source *source, const char *type, struct range range, const char *fields)
{
	struct place first = source_place(source, range.begin), last = source_place(source, range.end);
	g_autofree char *first_file = mapped_file(source, first), *last_file = mapped_file(source, last);
	g_autofree char *names = decode_letters(fields);
	g_autofree char *text = g_strdup_printf("*regionType=%s*sscl=%s:%u:%u*escl=%s:%u:%u*%s*", type, first_file,
	                                        first.line, first.line, last_file, last.line, last.line, names);
	return g_strdup_printf("%zu%s", strlen(text), text);
}

struct routine *source_add_routine(struct source *source, char *name, const char *short_name, size_t position)
{
	struct routine *routine = g_new0(struct routine, 1);
	*routine = (struct routine){name,
	                            g_intern_string(short_name),
	                            position,
	                            .callees = g_ptr_array_new(),
	                            .variables = g_array_new(false, true, sizeof(bool)),
	                            .hooks = g_ptr_array_new()};
	g_ptr_array_add(source->routines, routine);
	return routine;
}

struct directive *source_parse_directive(struct source *source, size_t position, const char *text, bool pomp)
{
	source->has_pomp |= pomp;
	if (pomp ? source->kind.ignored && g_hash_table_contains(source->kind.ignored, GSIZE_TO_POINTER(position))
	         : !source->kind.openmp)
		return NULL;
	struct directive *directive = directive_parse(text, pomp, source->kind.language == LANGUAGE_FORTRAN);
	source->has_device_code |=
		directive && ((directive->traits & DEVICE) || strstr(leaves[directive->leaves[0]].name, "declare"));
	if (directive)
		directive->position = position;
	else if (pomp)
		source_omit(source, position,
		            "\"pomp %s\" is not a directive; the forms are inst begin(NAME), inst altend(NAME), "
		            "inst end(NAME), inst init, inst finalize, inst on, inst off, noinstrument and instrument",
		            text + strspn(text, " \t"));
	return directive;
}

struct site *source_add_site(struct source *source, struct directive *directive, struct range head, struct site *parent,
                             struct routine *routine)
{
	struct site *site = g_new0(struct site, 1);
	*site = (struct site){
		directive,        .head = head,       .tail = {head.end, head.end},
		.parent = parent, .routine = routine, .loops = g_array_new(false, false, sizeof(struct loop))};
	g_array_set_clear_func(site->loops, clear_loop);
	g_ptr_array_add(source->sites, site);
	return site;
}

bool site_awaits_loop(const struct site *site)
{
	return site && site->directive->shape == SHAPE_LOOP && site->directive->length > 1 &&
	       site->loops->len < directive_count_loops(site->directive);
}

unsigned site_count_slots(const struct site *site)
{
	if (!site->traced || !site->directive)
		return 0;
	if (site->directive->traits & POMP)
		return site->directive->leaves[0] == LEAF_REGION_BEGIN;
	return SLOT_HOISTED + (site->loops->len ? HOISTED_CLAUSES + HOISTED_PER_LOOP * site->loops->len : 0);
}

void source_note_word(struct source *source, const char *word, size_t length)
{
	g_autofree char *copy = length ? g_strndup(word, length) : NULL;
	g_ptr_array_add(source->words, (void *)g_intern_string(copy));
}

const char *source_lock_hook(const char *name, size_t length)
{
	static const char *const hooks[] = {"POMP2_Set_lock",      "POMP2_Unset_lock",      "POMP2_Test_lock",
	                                    "POMP2_Set_nest_lock", "POMP2_Unset_nest_lock", "POMP2_Test_nest_lock"};
	const size_t theirs = strlen("omp_"), ours = strlen("POMP2_");
	if (length <= theirs || strncmp(name, "omp_", theirs) != 0)
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
		if (strlen(hooks[i]) - ours == length - theirs &&
		    g_ascii_strncasecmp(hooks[i] + ours, name + theirs, length - theirs) == 0)
			return hooks[i];
	return NULL;
}

GArray *edits_new(void)
{
	GArray *edits = g_array_new(false, false, sizeof(struct edit));
	g_array_set_clear_func(edits, clear_edit);
	return edits;
}

void edits_add(GArray *edits, struct edit edit)
{
	g_array_append_val(edits, edit);
}

void multimap_add(GHashTable *table, const void *key, void *value)
{
	if (!g_hash_table_contains(table, key))
		g_hash_table_insert(table, (void *)key, g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(table, key), value);
}

char *site_variable(unsigned slot)
{
	return g_strdup_printf(VARIABLE_PREFIX "%u", slot);
}
