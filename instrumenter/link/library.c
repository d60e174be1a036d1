#include "instrumenter/link/library.h"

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

char *library_locate(const struct invocation *invocation, const struct command_line *command,
                     const struct argument *library)
{
	if (!library->option)
		return g_strdup(library->word);
	g_autofree char *file =
		*library->value == ':' ? g_strdup(library->value + 1) : g_strdup_printf("lib%s.so", library->value);
	COMMAND_FOR_EACH (argument, command) {
		if (g_strcmp0(argument->option, "-L") != 0)
			continue;
		g_autofree char *path = g_build_filename(argument->value, file, NULL);
		if (g_file_test(path, G_FILE_TEST_EXISTS))
			return g_steal_pointer(&path);
	}
	g_autofree char *option = g_strconcat("-print-file-name=", file, NULL);
	return toolchain_ask(&invocation->toolchain, option);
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
