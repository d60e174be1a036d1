#include "instrumenter/link/library.h"

#include "instrumenter/command/compilers.h"

char *library_name_of_file(const char *path)
{
	const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	const char *suffix = g_str_has_suffix(file, ".a") ? strrchr(file, '.') : strstr(file, ".so");
	return g_str_has_prefix(file, "lib") && suffix ? g_strndup(file + 3, (size_t)(suffix - file - 3)) : NULL;
}

char *library_name(const struct argument *argument)
{
	if (g_strcmp0(argument->option, "-l") == 0)
		return argument->value && *argument->value == ':' ? library_name_of_file(argument->value + 1)
		                                                  : g_strdup(argument->value);
	return argument->role == ROLE_INPUT && !argument->kind ? library_name_of_file(argument->word) : NULL;
}

static char *find_in(const char *folder, const char *name, bool only_archive)
{
	for (int is_archive = only_archive; is_archive < 2; is_archive++) {
		g_autofree char *path = *name == ':'
		                                ? g_build_filename(folder, name + 1, NULL)
		                                : g_strdup_printf("%s/lib%s.%s", folder, name, is_archive ? "a" : "so");
		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return g_steal_pointer(&path);
	}
	return NULL;
}

/* The list of libraries' folders comes last, in any locale. */
static char **compiler_folders(const struct toolchain *toolchain)
{
	static char **folders;
	if (!folders) {
		g_autofree char *answer = compiler_accepts(toolchain, "-print-search-dirs")
		                                  ? toolchain_ask(toolchain, "-print-search-dirs")
		                                  : subprocess_output(LIST("cc", "-print-search-dirs"));
		const char *list = answer ? g_strrstr(answer, ": =") : NULL;
		folders = g_strsplit(list ? list + strlen(": =") : "", ":", -1);
	}
	return folders;
}

char *library_locate(const struct invocation *invocation, const struct command_line *command,
                     const struct argument *library)
{
	if (!library->option)
		return g_strdup(library->word);
	bool only_archive = command_find(command, "-static") ||
	                    g_strcmp0(library_mode_at(command, library).kind, "-Wl,-Bstatic") == 0;
	char *path = NULL;
	COMMAND_FOR_EACH (argument, command)
		if (!path && g_strcmp0(argument->option, "-L") == 0)
			path = find_in(argument->value, library->value, only_archive);
	for (char **folder = path ? NULL : compiler_folders(&invocation->toolchain); !path && *folder; folder++)
		path = find_in(*folder, library->value, only_archive);
	return path;
}

struct library_mode library_mode_at(const struct command_line *command, const struct argument *library)
{
	struct library_mode modes[8] = {0}, *mode = modes;
	COMMAND_FOR_EACH (argument, command) {
		if (argument == library)
			break;
		if (!list_has("-Wl, -Xlinker", argument->option) || *argument->value != '-')
			continue;
		const char *name = argument->value + strspn(argument->value, "-");
		if (list_has("Bstatic dn non_shared static", name))
			mode->kind = "-Wl,-Bstatic";
		else if (list_has("Bdynamic dy call_shared", name))
			mode->kind = "-Wl,-Bdynamic";
		else if (list_has("as-needed no-as-needed", name))
			mode->need = *name == 'a' ? "-Wl,--as-needed" : "-Wl,--no-as-needed";
		else if (g_str_equal(name, "push-state") && mode < modes + G_N_ELEMENTS(modes) - 1)
			mode[1] = *mode, mode++;
		else if (g_str_equal(name, "pop-state") && mode > modes)
			mode--;
	}
	return *mode;
}

void library_add_run_path(GPtrArray *words, const char *folder)
{
	list_add_for_linker(words, "-rpath");
	list_add_for_linker(words, folder);
}
