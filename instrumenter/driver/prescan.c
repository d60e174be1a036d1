#include "instrumenter/driver/prescan.h"

#include <sys/stat.h>

struct prescan {
	bool openmp, fortran;
	GPtrArray *folders;
	guint own_folders;        /* how many of `folders` are the user's; the system's follow */
	GPtrArray *pending;       /* paths yet to be read */
	GHashTable *seen;         /* by device and inode */
	bool has_compiled_header; /* a .gch file was found without its header */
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

/* Recognises only lines that start as a comment. That covers most mentions of OpenMP in comments. */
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
static bool mentions_directive(const struct prescan *prescan, const char *text)
{
	char *(*find)(const char *, const char *) = prescan->fortran ? strcasestr : strstr;
	for (const char *at = text; (at = find(at, "omp")); at += 3) {
		bool pomp = at > text && g_ascii_tolower(at[-1]) == 'p';
		char before = *(at - pomp > text ? at - pomp - 1 : " ");
		if (is_letter(before) || (!pomp && !prescan->openmp))
			continue;
		if (at[3] == '_'       ? calls_lock(at + 3) && strcspn(at, "kK(") < strcspn(at, "(")
		    : prescan->fortran ? before == '$'
		                       : !is_letter(at[3]) && at[3] != '.' && !is_in_c_comment(text, at))
			return true;
	}
	return false;
}

static void queue_file(struct prescan *prescan, const char *folder, const char *name)
{
	g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
	struct stat status;
	if (stat(path, &status) != 0) {
		g_autofree char *compiled = g_strconcat(path, ".gch", NULL);
		prescan->has_compiled_header |= !prescan->fortran && g_file_test(compiled, G_FILE_TEST_EXISTS);
	} else if (S_ISREG(status.st_mode) &&
	           g_hash_table_add(prescan->seen,
	                            g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino))) {
		g_ptr_array_add(prescan->pending, g_steal_pointer(&path));
	}
}

/* Queues every file of that name, which also covers #include_next. */
static void queue_header(struct prescan *prescan, const char *folder, const char *name)
{
	queue_file(prescan, folder, name);
	POINTERS_FOR_EACH (char, searched, prescan->folders)
		queue_file(prescan, searched, name);
}

/* Returns false if an #include names its header through a macro. */
static bool queue_includes(struct prescan *prescan, const char *folder, const char *text)
{
	char *(*find)(const char *, const char *) = prescan->fortran ? strcasestr : strstr;
	for (const char *at = text; (at = find(at, "include"));) {
		const char *before = at;
		while (before > text && strchr(" \t", before[-1]))
			before--;
		bool directive = before > text && before[-1] == '#';
		at += g_str_has_prefix(at, "include_next") ? strlen("include_next") : strlen("include");
		at += strspn(at, " \t");
		if (*at && strchr("\"'<", *at) && (directive || prescan->fortran)) {
			const char *ends = *at == '<' ? ">\n" : *at == '"' ? "\"\n" : "'\n";
			g_autofree char *name = g_strndup(at + 1, strcspn(at + 1, ends));
			queue_header(prescan, folder, name);
		} else if (directive) {
			return false;
		}
	}
	return true;
}

static bool is_system_header(const struct prescan *prescan, const char *path)
{
	for (guint i = 0; i < prescan->folders->len; i++)
		if (g_str_has_prefix(path, prescan->folders->pdata[i]) &&
		    g_path_is_absolute(prescan->folders->pdata[i]))
			return i >= prescan->own_folders;
	return false;
}

static bool file_may_trace(struct prescan *prescan, const char *path)
{
	g_autofree char *text = NULL, *folder = g_path_get_dirname(path);
	size_t size = 0;
	if (!g_file_get_contents(path, &text, &size, NULL) || strlen(text) < size)
		return true;
	if (!is_system_header(prescan, path))
		return mentions_directive(prescan, text) || !queue_includes(prescan, folder, text);
	queue_includes(prescan, folder, text);
	return strstr(text, "_Pragma") && mentions_directive(prescan, text);
}

static void add_folders_of_variable(struct prescan *prescan, const char *variable)
{
	g_auto(GStrv) folders = g_strsplit(g_getenv(variable) ?: "", ":", -1);
	for (char **folder = folders; *folder; folder++)
		list_add(prescan->folders, **folder ? *folder : ".", NULL);
}

static bool arguments_may_trace(struct prescan *prescan, const struct command_line *command)
{
	add_folders_of_variable(prescan, "CPATH");
	COMMAND_FOR_EACH (argument, command)
		if (argument->role == ROLE_SEARCH || list_has("-iquote -isystem -idirafter", argument->option))
			list_add(prescan->folders, argument->value, NULL);
	prescan->own_folders = prescan->folders->len;
	/* A system header may define a macro that makes a directive in the user's file. */
	if (prescan->openmp && !prescan->fortran) {
		add_folders_of_variable(prescan, "C_INCLUDE_PATH");
		add_folders_of_variable(prescan, "CPLUS_INCLUDE_PATH");
		list_add(prescan->folders, "/usr/local/include/", "/usr/include/", NULL);
	}
	COMMAND_FOR_EACH (argument, command) {
		if (argument->role != ROLE_PREPROCESSOR)
			continue;
		if (list_has("-include --include -imacros", argument->option))
			queue_header(prescan, ".", argument->value);
		else if (list_has("-D --define-macro", argument->option)
		                 ? mentions_directive(prescan, argument->value)
		                 : list_has("-Xpreprocessor -Xclang -iprefix -include-pch", argument->option))
			return true;
	}
	return command_find(command, "-Wp,-I* -Wp,-i* -finput-charset=*");
}

bool prescan_may_trace(const struct invocation *invocation, const struct argument *input)
{
	if (input->kind->language == LANGUAGE_OTHER)
		return false;
	bool is_file = g_file_test(input->word, G_FILE_TEST_IS_REGULAR);
	if (invocation->options.functions != FUNCTIONS_NONE || !is_file)
		return is_file || g_str_equal(input->word, "-") || g_str_has_prefix(input->word, "/dev/");

	g_autoptr(GPtrArray) folders = list_new(), pending = list_new();
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct prescan prescan = {.folders = folders, .pending = pending, .seen = seen};
	prescan.openmp = command_has_openmp(&invocation->command);
	prescan.fortran = input->kind->language == LANGUAGE_FORTRAN;
	if (prescan.fortran)
		g_ptr_array_add(folders, g_path_get_dirname(input->word));
	queue_file(&prescan, ".", input->word);
	bool found = arguments_may_trace(&prescan, &invocation->command);
	for (guint i = 0; !found && i < pending->len; i++)
		found = file_may_trace(&prescan, pending->pdata[i]);
	return found || prescan.has_compiled_header;
}
