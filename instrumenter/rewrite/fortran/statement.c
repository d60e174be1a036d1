#include "instrumenter/rewrite/fortran/statement.h"

#include "instrumenter/file.h"

enum { LABEL_COLUMNS = 5, MARGIN = 6, MAX_INCLUDE_DEPTH = 64 };

#define BLANKS " \t\r\f"

struct fortran_reader {
	struct source_file *source;
	GPtrArray *statements;
	struct statement *open; /* the statement that a continuation line would add to */
	bool continues;         /* free form: the last line ended in & */
	char quote;
};

static const char *line_end(const char *line, const GString *text)
{
	return memchr(line, '\n', (size_t)(text->str + text->len - line)) ?: text->str + text->len;
}

/* Returns the !$ of a conditional line, or NULL. */
static char *find_conditional(const struct source_kind *kind, char *line)
{
	if (!kind->fixed_form) {
		line += strspn(line, BLANKS);
		return g_str_has_prefix(line, "!$") && strchr(" \t&", line[2]) ? line : NULL;
	}
	if (!*line || !strchr("!*cC", *line) || line[1] != '$')
		return NULL;
	size_t margin = 2 + strspn(line + 2, " " G_CSET_DIGITS);
	return margin >= LABEL_COLUMNS || line[margin] == '\t' ? line : NULL;
}

static char *find_included(const struct source_kind *kind, const char *line)
{
	line += strspn(line, BLANKS);
	if (g_ascii_strncasecmp(line, "include", strlen("include")) != 0)
		return NULL;
	line += strlen("include");
	line += strspn(line, BLANKS);
	const char *close = *line == '"' || *line == '\'' ? strchr(line + 1, *line) : NULL;
	g_autofree char *name = close ? g_strndup(line + 1, (size_t)(close - line - 1)) : NULL;
	for (guint i = 0; name && i < kind->folders->len; i++) {
		const char *folder = kind->folders->pdata[i];
		g_autofree char *path = g_path_is_absolute(name) || g_str_equal(folder, ".")
		                                ? g_strdup(name)
		                                : g_build_filename(folder, name, NULL);
		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return g_steal_pointer(&path);
	}
	return NULL;
}

/* A file that is not found, or that includes itself, is left to the compiler. */
static void expand(const struct source_kind *kind, const GString *text, struct file_line place, GPtrArray *open_files,
                   GString *expanded)
{
	for (const char *at = text->str, *end; at < text->str + text->len; at = end + 1) {
		end = line_end(at, text);
		g_autofree char *line = g_strndup(at, (size_t)(end - at)), *content = NULL;
		char *conditional = kind->openmp ? find_conditional(kind, line) : NULL;
		if (conditional)
			conditional[0] = conditional[1] = ' ';
		bool enters = false;
		if (!place_read_marker(&place, line, &enters))
			place.line++;
		g_autofree char *path = open_files->len < MAX_INCLUDE_DEPTH ? find_included(kind, line) : NULL;
		if (!path || g_ptr_array_find_with_equal_func(open_files, path, g_str_equal, NULL) ||
		    !g_file_get_contents(path, &content, NULL, NULL)) {
			g_string_append_printf(expanded, "%s\n", line);
			continue;
		}
		g_autoptr(GString) included = g_string_new(file_skip_byte_order_mark(content));
		place_print_marker(place_in_file(path, 1), expanded);
		g_ptr_array_add(open_files, path);
		expand(kind, included, place_in_file(path, 1), open_files, expanded);
		g_ptr_array_remove_index(open_files, open_files->len - 1);
		place_print_marker(place, expanded);
	}
}

static void free_statement(void *data)
{
	struct statement *statement = data;
	g_string_free(statement->text, true);
	g_array_unref(statement->positions);
	g_free(statement);
}

static size_t position_of(const struct fortran_reader *reader, const char *at)
{
	return (size_t)(at - reader->source->text->str);
}

static void start_statement(struct fortran_reader *reader, enum statement_kind kind, const char *at)
{
	reader->open = g_new(struct statement, 1);
	*reader->open =
		(struct statement){kind, {position_of(reader, at), position_of(reader, at)}, 0, g_string_new(NULL)};
	reader->open->positions = g_array_new(false, false, sizeof(size_t));
	g_ptr_array_add(reader->statements, reader->open);
}

static void add_character(struct fortran_reader *reader, const char *at, char character)
{
	if (!reader->open)
		start_statement(reader, STATEMENT_CODE, at);
	struct statement *statement = reader->open;
	size_t position = position_of(reader, at);
	statement->range.end = position + 1;
	if (g_ascii_isdigit(character) && !statement->text->len) {
		statement->label = statement->label * 10 + (unsigned)g_ascii_digit_value(character);
	} else if (character) {
		g_string_append_c(statement->text, character);
		g_array_append_val(statement->positions, position);
	}
}

static bool ends_line(const struct fortran_reader *reader, const char *at, const char *end)
{
	at += strspn(at, BLANKS);
	return at >= end || (*at == '!' && !reader->quote);
}

static void read_code(struct fortran_reader *reader, const char *at, const char *end)
{
	for (reader->continues = false; !ends_line(reader, at, end); at++) {
		at += strspn(at, BLANKS);
		if (*at == '&' && !reader->source->kind.fixed_form && ends_line(reader, at + 1, end)) {
			reader->continues = true;
		} else if (reader->quote) {
			if (*at == reader->quote)
				reader->quote = 0;
			add_character(reader, at, 0);
		} else if (*at == '"' || *at == '\'') {
			reader->quote = *at;
			add_character(reader, at, '"');
		} else if (*at != ';') {
			add_character(reader, at, g_ascii_tolower(*at));
		} else if (reader->statements->len) {
			((struct statement *)reader->statements->pdata[reader->statements->len - 1])->range.end =
				position_of(reader, at + 1);
			reader->open = NULL;
		}
	}
}

/* Returns what follows the sentinel, of which `dollar` is the second character; or NULL. */
static const char *read_sentinel(const struct fortran_reader *reader, const char *dollar, enum statement_kind *kind)
{
	*kind = g_ascii_strncasecmp(dollar, "$pomp", strlen("$pomp")) == 0 ? STATEMENT_POMP : STATEMENT_OMP;
	if (*kind == STATEMENT_POMP)
		return g_ascii_isalpha(dollar[strlen("$pomp")]) ? NULL : dollar + strlen("$pomp");
	if (reader->source->kind.openacc && g_ascii_strncasecmp(dollar, "$acc", strlen("$acc")) == 0) {
		*kind = STATEMENT_ACC;
		return dollar + strlen("$acc");
	}
	return reader->source->kind.openmp && g_ascii_strncasecmp(dollar, "$omp", strlen("$omp")) == 0
	               ? dollar + strlen("$omp")
	               : NULL;
}

/* A ! starts no comment within a clause's string or a region's name. */
static size_t length_before_comment(const char *piece, enum statement_kind kind)
{
	const char *openers = kind == STATEMENT_POMP ? "(" : "\"'", *at = piece;
	for (; *at && *at != '!'; at++)
		if (strchr(openers, *at))
			at = strchr(at + 1, *at == '(' ? ')' : *at) ?: at;
	return (size_t)(at - piece);
}

static void read_directive(struct fortran_reader *reader, const char *at, const char *end, const char *physical_end)
{
	GString *text = reader->open->text;
	g_autofree char *piece = g_strndup(at, at < end ? (size_t)(end - at) : 0);
	piece[length_before_comment(piece, reader->open->kind)] = 0;
	g_string_append(text, g_strchomp(piece));
	reader->continues = !reader->source->kind.fixed_form && g_str_has_suffix(piece, "&");
	if (reader->continues)
		g_string_truncate(text, text->len - 1);
	else if (at + strlen(piece) < end || end == physical_end)
		g_string_append_c(text, ' ');
	reader->open->range.end = position_of(reader, physical_end);
}

static void read_free_line(struct fortran_reader *reader, const char *line, const char *end)
{
	const char *at = line + strspn(line, BLANKS);
	enum statement_kind kind = STATEMENT_CODE;
	const char *directive = *at == '!' ? read_sentinel(reader, at + 1, &kind) : NULL;
	bool continues = reader->continues && reader->open;
	if (directive && continues && reader->open->kind == kind) {
		const char *next = directive + strspn(directive, BLANKS);
		read_directive(reader, *next == '&' ? next + 1 : directive, end, end);
	} else if (directive && !continues && strchr(BLANKS, *directive)) {
		start_statement(reader, kind, line);
		read_directive(reader, directive, end, end);
	} else if (at < end && *at != '!') {
		if (!continues || reader->open->kind != STATEMENT_CODE) {
			reader->open = NULL;
			reader->quote = 0;
		}
		read_code(reader, at + (*at == '&'), end);
	}
}

static const char *last_column(const struct fortran_reader *reader, const char *seventh, const char *end)
{
	unsigned width = reader->source->kind.width;
	return width > MARGIN && end - seventh > width - MARGIN ? seventh + (width - MARGIN) : end;
}

static void read_fixed_directive(struct fortran_reader *reader, const char *line, const char *sentinel, const char *end)
{
	enum statement_kind kind = STATEMENT_CODE;
	const char *mark = read_sentinel(reader, sentinel + 1, &kind);
	if (!mark || mark >= end || (sentinel > line && kind != STATEMENT_POMP))
		return;
	if (strchr(BLANKS "0", *mark))
		start_statement(reader, kind, line);
	if (reader->open && reader->open->kind == kind)
		read_directive(reader, mark + 1, last_column(reader, line + MARGIN, end), end);
}

static void read_fixed_line(struct fortran_reader *reader, const char *line, const char *end)
{
	const char *first = line + strspn(line, BLANKS);
	bool debug = *line == 'd' || *line == 'D';
	if (strchr("cC*", *line) ||
	    (*first == '!' && (first != line + LABEL_COLUMNS || memchr(line, '\t', LABEL_COLUMNS)))) {
		read_fixed_directive(reader, line, first, end);
		return;
	}
	if ((debug && !reader->source->kind.debug_lines) || first >= last_column(reader, line + MARGIN, end))
		return;
	const char *tab = memchr(line, '\t', (size_t)MIN(MARGIN, end - line));
	const char *label_end = tab ?: MIN(line + LABEL_COLUMNS, end), *code = MIN(label_end + 1, end);
	bool continues = tab ? *code >= '1' && *code <= '9' : label_end < end && !strchr(BLANKS "0", *label_end);
	code += tab && continues;
	if (!continues || !reader->open || reader->open->kind != STATEMENT_CODE) {
		start_statement(reader, STATEMENT_CODE, line);
		reader->quote = 0;
		read_code(reader, line + debug, label_end);
	}
	read_code(reader, code, last_column(reader, code, end));
}

GPtrArray *statement_read_all(struct source_file *source)
{
	g_autoptr(GString) original = source->text;
	g_autoptr(GPtrArray) open_files = g_ptr_array_new();
	source->text = g_string_sized_new(original->len);
	/* gfortran reads the first two lines of preprocessed text before it knows the source form. */
	g_string_append_len(source->text, original->str, (gssize)strcspn(original->str, "\n") + 1);
	expand(&source->kind, original, place_in_file(source->path, 1), open_files, source->text);
	source_index_lines(source);

	struct fortran_reader reader = {source, g_ptr_array_new_with_free_func(free_statement)};
	for (const char *line = source->text->str, *end; *line; line = end + 1) {
		end = line_end(line, source->text);
		if (*line == '#')
			source_note_marker(source, position_of(&reader, line));
		else if (source->kind.fixed_form)
			read_fixed_line(&reader, line, end);
		else
			read_free_line(&reader, line, end);
	}
	return reader.statements;
}

struct extent statement_range(const struct statement *statement, const char *begin, const char *end)
{
	const size_t *positions = &g_array_index(statement->positions, size_t, 0);
	return (struct extent){positions[begin - statement->text->str], positions[end - 1 - statement->text->str] + 1};
}
