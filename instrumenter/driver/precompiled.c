#include "instrumenter/driver/precompiled.h"

/* Returns the path of the header from which GCC made a .gch file, or NULL. The .gch file holds that path. */
static char *find_origin(const char *compiled)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(compiled, false, NULL);
	const char *text = file ? g_mapped_file_get_contents(file) : NULL;
	if (!text)
		return NULL;
	g_autofree char *name = g_path_get_basename(compiled);
	name[strlen(name) - strlen(".gch")] = 0;
	const char *end = text + g_mapped_file_get_length(file);
	for (const char *at = text; (at = memmem(at, (size_t)(end - at), name, strlen(name) + 1)); at++) {
		const char *path = at;
		while (path > text && path[-1])
			path--;
		/* Other bytes may come straight before the string. */
		for (; path <= at; path++)
			if ((path == at || at[-1] == '/') && g_file_test(path, G_FILE_TEST_IS_REGULAR))
				return g_strdup(path);
	}
	return NULL;
}

/* Lets the preprocessor find the text of each precompiled header in a folder. */
static void add_origins(const char *folder, GPtrArray *words)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		g_autofree char *origin = g_str_has_suffix(name, ".gch") ? find_origin(path) : NULL;
		g_autofree char *home = origin ? g_path_get_dirname(origin) : NULL;
		if (home)
			list_add(words, "-I", home, NULL);
	}
}

bool precompiled_find_texts(const struct command_line *command, GPtrArray *words)
{
	guint length = words->len;
	bool replaced = false;
	for (guint i = 1; i < length; i++) {
		g_autofree char *compiled = g_strconcat(words->pdata[i], ".gch", NULL);
		char *origin = g_str_equal(words->pdata[i - 1], "-include") ? find_origin(compiled) : NULL;
		if (origin) {
			g_free(words->pdata[i]);
			words->pdata[i] = origin;
			replaced = true;
		}
	}
	COMMAND_FOR_EACH (argument, command) {
		g_autofree char *beside = argument->kind ? g_path_get_dirname(argument->word) : NULL;
		if (beside || argument->role == ROLE_SEARCH)
			add_origins(beside ?: argument->value, words);
	}
	return replaced || words->len > length;
}

static bool includes_false_system_header(const struct command_line *command)
{
	COMMAND_FOR_EACH (argument, command) {
		const char *name = argument->role == ROLE_PREPROCESSOR ? argument->value : NULL;
		bool is_included =
			name && (strstr(argument->option, "-include") || g_str_equal(argument->option, "-Xclang"));
		g_autofree char *text = is_included && !g_str_has_suffix(name, "ch") ? file_read(name) : NULL;
		if (text && strstr(text, "system_header"))
			return true;
	}
	return false;
}

static void add_folder(GPtrArray *folders, const char *path)
{
	g_autofree char *whole = g_canonicalize_filename(path, NULL), *real = realpath(path, NULL);
	g_ptr_array_add(folders, g_strconcat(whole, "/", NULL));
	g_ptr_array_add(folders, g_strconcat(real ?: whole, "/", NULL));
}

GPtrArray *precompiled_find_system_folders(const struct invocation *invocation, enum source_language language)
{
	if (language == LANGUAGE_FORTRAN || !includes_false_system_header(&invocation->command))
		return NULL;
	g_autoptr(GPtrArray) words = toolchain_command(&invocation->toolchain);
	COMMAND_FOR_EACH (argument, &invocation->command)
		if (argument->role == ROLE_GENERAL ||
		    list_has("-isystem -idirafter -isysroot -cxx-isystem", argument->option))
			command_add_argument(argument, words);
	toolchain_add_headers(&invocation->toolchain, language, words);
	list_add(words, "-v", "-E", "-x", language == LANGUAGE_C ? "c" : "c++", "/dev/null", NULL);

	g_autofree char *path = file_temporary("folders"), *answer = NULL;
	if (subprocess_run(words, (struct redirection){"/dev/null", "/dev/null", path}, NULL) ||
	    !(answer = file_read(path)))
		return NULL;
	/* The search list's lines, in any locale, are a space and a folder. */
	GPtrArray *folders = list_new();
	g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
	for (char **line = lines; *line; line++)
		if (**line == ' ' && g_file_test(*line + 1, G_FILE_TEST_IS_DIR))
			add_folder(folders, *line + 1);
	return folders;
}
