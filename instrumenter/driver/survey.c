#include "instrumenter/driver/survey.h"

#include <sys/stat.h>

struct survey {
	bool openmp, fortran;
	GPtrArray *folders;
	guint own_folders;        /* those that come before the system's */
	GPtrArray *pending;       /* paths yet to be read */
	GHashTable *seen;         /* by device and inode */
	bool has_compiled_header; /* whose text is elsewhere */
};

static bool is_letter(char c)
{
	return g_ascii_isalnum(c) || c == '_';
}

static bool calls_lock(const char *name)
{
	return g_ascii_strncasecmp(name, "_set_", 5) == 0 || g_ascii_strncasecmp(name, "_unset_", 7) == 0 ||
	       g_ascii_strncasecmp(name, "_test_", 6) == 0;
}

/* Knows only the lines that are all comment, which is where prose usually stands. */
static bool is_in_c_comment(const char *text, const char *at)
{
	const char *line = at;
	while (line > text && line[-1] != '\n')
		line--;
	line += strspn(line, " \t");
	bool opens = g_str_has_prefix(line, "//") || g_str_has_prefix(line, "/*") || g_str_has_prefix(line, "* ");
	return opens && !g_strstr_len(line, at - line, "*/") && !g_strstr_len(line, at - line, "(");
}

/* In C the words omp and pomp count wherever they stand: a macro can make a directive of either. */
static bool mentions_directive(const struct survey *survey, const char *text)
{
	char *(*find)(const char *, const char *) = survey->fortran ? strcasestr : strstr;
	for (const char *at = text; (at = find(at, "omp")); at += 3) {
		bool pomp = at > text && g_ascii_tolower(at[-1]) == 'p';
		char before = *(at - pomp > text ? at - pomp - 1 : " ");
		if (is_letter(before) || (!pomp && !survey->openmp))
			continue;
		if (at[3] == '_'      ? calls_lock(at + 3) && strcspn(at, "kK(") < strcspn(at, "(")
		    : survey->fortran ? before == '$'
		                      : !is_letter(at[3]) && at[3] != '.' && !is_in_c_comment(text, at))
			return true;
	}
	return false;
}

static void queue_file(struct survey *survey, const char *folder, const char *name)
{
	g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
	struct stat status;
	if (stat(path, &status) != 0) {
		g_autofree char *compiled = g_strconcat(path, ".gch", NULL);
		survey->has_compiled_header |= !survey->fortran && g_file_test(compiled, G_FILE_TEST_EXISTS);
	} else if (S_ISREG(status.st_mode) &&
	           g_hash_table_add(survey->seen,
	                            g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino))) {
		g_ptr_array_add(survey->pending, g_steal_pointer(&path));
	}
}

/* Queues every file of that name, which also covers #include_next. */
static void queue_header(struct survey *survey, const char *folder, const char *name)
{
	queue_file(survey, folder, name);
	for (guint i = 0; i < survey->folders->len; i++)
		queue_file(survey, survey->folders->pdata[i], name);
}

/* Returns false if a header's name takes a preprocessor to know. */
static bool queue_includes(struct survey *survey, const char *folder, const char *text)
{
	char *(*find)(const char *, const char *) = survey->fortran ? strcasestr : strstr;
	for (const char *at = text; (at = find(at, "include"));) {
		const char *before = at;
		while (before > text && strchr(" \t", before[-1]))
			before--;
		bool directive = before > text && before[-1] == '#';
		at += g_str_has_prefix(at, "include_next") ? strlen("include_next") : strlen("include");
		at += strspn(at, " \t");
		if (*at && strchr("\"'<", *at) && (directive || survey->fortran)) {
			g_autofree char *name = g_strndup(at + 1, strcspn(at + 1, *at == '<'   ? ">\n"
			                                                          : *at == '"' ? "\"\n"
			                                                                       : "'\n"));
			queue_header(survey, folder, name);
		} else if (directive) {
			return false;
		}
	}
	return true;
}

static bool is_system_header(const struct survey *survey, const char *path)
{
	for (guint i = 0; i < survey->folders->len; i++)
		if (g_str_has_prefix(path, survey->folders->pdata[i]) && g_path_is_absolute(survey->folders->pdata[i]))
			return i >= survey->own_folders;
	return false;
}

static bool file_may_trace(struct survey *survey, const char *path)
{
	g_autofree char *text = NULL, *folder = g_path_get_dirname(path);
	size_t size = 0;
	if (!g_file_get_contents(path, &text, &size, NULL) || strlen(text) < size)
		return true;
	if (!is_system_header(survey, path))
		return mentions_directive(survey, text) || !queue_includes(survey, folder, text);
	queue_includes(survey, folder, text);
	return strstr(text, "_Pragma") && mentions_directive(survey, text);
}

static void add_folders_of_variable(struct survey *survey, const char *variable)
{
	g_auto(GStrv) folders = g_strsplit(g_getenv(variable) ?: "", ":", -1);
	for (char **folder = folders; *folder; folder++)
		words_add(survey->folders, **folder ? *folder : ".", NULL);
}

/* A library there may define a macro that makes a directive in the user's file. */
static void add_system_folders(struct survey *survey)
{
	add_folders_of_variable(survey, "C_INCLUDE_PATH");
	add_folders_of_variable(survey, "CPLUS_INCLUDE_PATH");
	words_add(survey->folders, "/usr/local/include/", "/usr/include/", NULL);
}

static bool is_one_of(const char *option, const char *const *names)
{
	return option && g_strv_contains(names, option);
}

static bool arguments_may_trace(struct survey *survey, const struct command *command)
{
	add_folders_of_variable(survey, "CPATH");
	COMMAND_FOR_EACH (argument, command)
		if (argument->role == ROLE_SEARCH ||
		    is_one_of(argument->option, (const char *[]){"-iquote", "-isystem", "-idirafter", NULL}))
			words_add(survey->folders, argument->value, NULL);
	survey->own_folders = survey->folders->len;
	if (survey->openmp && !survey->fortran)
		add_system_folders(survey);
	COMMAND_FOR_EACH (argument, command) {
		if (argument->role != ROLE_PREPROCESSOR)
			continue;
		if (is_one_of(argument->option, (const char *[]){"-include", "--include", "-imacros", NULL}))
			queue_header(survey, ".", argument->value);
		else if (is_one_of(argument->option, (const char *[]){"-D", "--define-macro", NULL})
		                 ? mentions_directive(survey, argument->value)
		                 : is_one_of(argument->option, (const char *[]){"-Xpreprocessor", "-Xclang", "-iprefix",
		                                                                "-include-pch", NULL}))
			return true;
	}
	return command_find(command, "-Wp,-I* -Wp,-i* -finput-charset=*");
}

bool survey_may_trace(const struct driver *driver, const struct argument *input)
{
	if (input->kind->language == LANGUAGE_OTHER)
		return false;
	bool is_file = g_file_test(input->word, G_FILE_TEST_IS_REGULAR);
	if (driver->options.functions != FUNCTIONS_NONE || !is_file)
		return is_file || g_str_equal(input->word, "-") || g_str_has_prefix(input->word, "/dev/");

	g_autoptr(GPtrArray) folders = words_new(), pending = words_new();
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct survey survey = {command_has_openmp(&driver->command),
	                        input->kind->language == LANGUAGE_FORTRAN,
	                        folders,
	                        0,
	                        pending,
	                        seen};
	if (survey.fortran)
		g_ptr_array_add(folders, g_path_get_dirname(input->word));
	queue_file(&survey, ".", input->word);
	bool found = arguments_may_trace(&survey, &driver->command);
	for (guint i = 0; !found && i < pending->len; i++)
		found = file_may_trace(&survey, pending->pdata[i]);
	return found || survey.has_compiled_header;
}
