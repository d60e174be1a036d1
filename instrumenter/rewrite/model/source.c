#include "instrumenter/rewrite/model/source.h"

#include "instrumenter/file.h"
#include "tools-common/intern.h"

struct line_marker {
	size_t position; /* of the line after the marker */
	struct file_line place;
};

static void free_routine(void *data)
{
	struct routine *routine = data;
	g_free(routine->name);
	g_ptr_array_unref(routine->callees);
	g_ptr_array_unref(routine->inserted);
	g_free(routine);
}

static void clear_jump(void *jump)
{
	g_clear_pointer(&((struct jump *)jump)->labels, g_array_unref);
}

struct source_file *source_new(const char *path, const char *text, size_t size, struct source_kind kind)
{
	struct source_file *source = g_new0(struct source_file, 1);
	source->kind = kind;
	source->path = intern_text(path);
	source->text = g_string_new(NULL);
	size_t mark = (size_t)(file_skip_byte_order_mark(text) - text);
	if (!g_str_has_prefix(text, "# 0 \"") && !g_str_has_prefix(text, "# 1 \""))
		place_print_marker(place_in_file(path, 1), source->text);
	g_string_append_len(source->text, text + mark, (gssize)(size - mark));
	if (source->text->str[source->text->len - 1] != '\n')
		g_string_append_c(source->text, '\n');
	source->line_starts = g_array_new(false, false, sizeof(size_t));
	source->markers = g_array_new(false, false, sizeof(struct line_marker));
	source->routines = g_ptr_array_new_with_free_func(free_routine);
	source->sites = g_ptr_array_new_with_free_func(site_free);
	source->blocks = g_ptr_array_new_with_free_func(g_free);
	source->jumps = list_of_values(sizeof(struct jump), clear_jump);
	source->edits = g_array_new(false, false, sizeof(struct edit));
	source->called_names = g_ptr_array_new();
	source->system_files = g_hash_table_new(NULL, NULL);
	source->labels = g_hash_table_new(NULL, NULL);
	source->omissions = g_ptr_array_new_with_free_func(g_free);
	return source;
}

void source_free(struct source_file *source)
{
	g_string_free(source->text, true);
	g_array_unref(source->line_starts);
	g_array_unref(source->markers);
	g_ptr_array_unref(source->routines);
	g_ptr_array_unref(source->sites);
	g_ptr_array_unref(source->blocks);
	g_array_unref(source->jumps);
	g_array_unref(source->edits);
	g_ptr_array_unref(source->called_names);
	g_hash_table_unref(source->system_files);
	g_hash_table_unref(source->labels);
	g_ptr_array_unref(source->omissions);
	g_free(source);
}

void source_index_lines(struct source_file *source)
{
	const char *text = source->text->str, *end = text + source->text->len;
	for (const char *line = text; line < end; line = (const char *)memchr(line, '\n', (size_t)(end - line)) + 1) {
		size_t position = (size_t)(line - text);
		g_array_append_val(source->line_starts, position);
	}
}

static bool is_in_system_folder(const struct source_file *source, const char *file)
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

bool source_note_marker(struct source_file *source, size_t position)
{
	const char *line = source->text->str + position;
	struct line_marker marker = {position + strcspn(line, "\n") + 1, source_place(source, position)};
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

/* Returns how many elements start at or before `position`. Each element's first member is its position. */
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

struct file_line source_place(const struct source_file *source, size_t position)
{
	guint count = count_up_to(source->markers, position);
	if (!count)
		return place_in_file(source->path, 1);
	struct line_marker marker = g_array_index(source->markers, struct line_marker, count - 1);
	marker.place.line +=
		count_up_to(source->line_starts, position) - count_up_to(source->line_starts, marker.position);
	return marker.place;
}

bool source_is_system(const struct source_file *source, size_t position)
{
	return g_hash_table_contains(source->system_files, source_place(source, position).file);
}

const char *source_locate(const struct source_file *source, size_t position)
{
	struct file_line place = source_place(source, position);
	g_autofree char *file = g_strcompress(place.file);
	return intern_format("%s:%u", file, place.line);
}

bool source_fail(const struct source_file *source, size_t position, GError **error, const char *message)
{
	return error_set(error, 0, "%s: %s", source_locate(source, position), message);
}

void source_omit(struct source_file *source, size_t position, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *reason = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_ptr_array_add(source->omissions,
	                g_strdup_printf("%s: not traced: %s", source_locate(source, position), reason));
}

struct routine *source_add_routine(struct source_file *source, char *name, const char *short_name, size_t position)
{
	struct routine *routine = g_new0(struct routine, 1);
	*routine = (struct routine){name, intern_text(short_name), position, .callees = g_ptr_array_new()};
	routine->inserted = g_ptr_array_new();
	g_ptr_array_add(source->routines, routine);
	return routine;
}

struct directive *source_parse_directive(struct source_file *source, size_t position, const char *text, bool pomp)
{
	source->has_pomp |= pomp;
	if (pomp ? source->kind.ignored && g_hash_table_contains(source->kind.ignored, GSIZE_TO_POINTER(position))
	         : !source->kind.openmp)
		return NULL;
	struct directive *directive = directive_parse(text, pomp, source_is_fortran(source));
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

struct directive *source_parse_openacc(struct source_file *source, size_t position, const char *text)
{
	text += strspn(text, " \t");
	bool is_end = source_is_fortran(source) && g_ascii_strncasecmp(text, "end", strlen("end")) == 0;
	g_autofree char *words = g_strconcat(is_end ? "end acc " : "acc ", text + (is_end ? strlen("end") : 0), NULL);
	struct directive *directive =
		source->kind.openacc ? directive_parse(words, false, source_is_fortran(source)) : NULL;
	source->has_device_code |= directive != NULL;
	if (directive)
		directive->position = position;
	return directive;
}

struct hook_site *source_add_site(struct source_file *source, struct directive *directive, struct extent head,
                                  struct hook_site *parent, struct routine *routine)
{
	struct hook_site *site = g_new0(struct hook_site, 1);
	*site = (struct hook_site){directive, .head = head, .tail = {head.end, head.end}, .parent = parent,
	                           .routine = routine};
	site->loops = g_array_new(false, false, sizeof(struct site_loop));
	g_ptr_array_add(source->sites, site);
	return site;
}

const char *source_name(const struct source_file *source, const char *name)
{
	g_autofree char *lower = g_ascii_strdown(name, -1);
	return intern_text(source_is_fortran(source) ? lower : name);
}
