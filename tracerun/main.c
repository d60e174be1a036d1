/* tracerun: executes a program that was not rebuilt, with the runtime preloaded. The program replaces this process, so
 * arguments, signals and the exit status need no forwarding. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "settings/settings.h"
#include "tools-common/error.h"
#include "tools-common/tool.h"
#include "tracerun/extrae/config.h"
#include "tracerun/extrae/exported.h"
#include "tracerun/preloading.h"
#include "tracerun/protocol/checksum.h"
#include "tracerun/protocol/protocol.h"

/* The exit statuses of env and the shells. */
enum { STATUS_USAGE = 2, STATUS_REFUSED = 125, STATUS_NOT_RUNNABLE = 126, STATUS_NOT_FOUND = 127 };

static const char help[] = "Usage: [mpirun ...] tracerun [OPTION...] PROGRAM [ARGUMENT...]\n"
			   "Traces a dynamically linked program that was not rebuilt, and leaves PROGRAM.prv.\n"
			   "\n"
			   "  --config FILE     read Extrae's XML file; the default is EXTRAE_CONFIG_FILE\n"
			   "  --print-settings  print the settings that result, and run nothing\n"
			   "  --help            print this\n"
			   "  --version         print the version\n"
			   "\n"
			   "MPI, OpenMP, OpenCL and OpenACC are recorded by default.\n"
			   "TRACECC_RECORD=+pthread,+io,+memory,+syscall,+python,+java adds more;\n"
			   "traceprv settings lists all settings, and man tracerun has the details.\n";

struct tracerun_request {
	const char *config;
	bool prints_settings;
	bool replaces_exec; /* a traced program called exec, which must succeed whatever is wrong */
	const char *file;
	char **argv;
};

static bool understood = true;

static void complain(const char *message)
{
	tool_say_text(message);
	understood = false;
}

static _Noreturn void end_printing(void)
{
	bool written = fflush(stdout) == 0;
	if (!written)
		tool_say("standard output: %s.", g_strerror(errno));
	exit(written && understood ? EXIT_SUCCESS : STATUS_REFUSED);
}

static struct tracerun_request parse(int argc, char **argv)
{
	static const struct option options[] = {{"config", required_argument, NULL, 'c'},
	                                        {"print-settings", no_argument, NULL, 'p'},
	                                        {"help", no_argument, NULL, 'h'},
	                                        {"version", no_argument, NULL, 'v'},
	                                        {0}};
	struct tracerun_request request = {0};
	if (argc > 3 && g_str_equal(argv[1], TRACERUN_INSTEAD_OF))
		return (struct tracerun_request){.replaces_exec = true, .file = argv[2], .argv = argv + 3};

	argv[0] = "tracerun";
	int option;
	while ((option = getopt_long_only(argc, argv, "+h", options, NULL)) == 'c' || option == 'p') {
		request.config = option == 'c' ? optarg : request.config;
		request.prints_settings |= option == 'p';
	}
	if (option == 'h' || option == 'v') {
		fputs(option == 'h' ? help : "tracerun " TRACECC_VERSION "\n", stdout);
		end_printing();
	}
	if (option != -1 || (optind >= argc && !request.prints_settings))
		tool_exit(STATUS_USAGE, "%stracerun --help explains the use.",
		          option == -1 ? "no program is given; " : "");
	request.file = argv[optind];
	request.argv = argv + optind;
	return request;
}

#ifndef WITH_XML
#define extrae_xml_read(extrae, path, error) \
	error_set(error, 0, "%s: this Tracecc was built without libxml2; use TRACECC_ variables", path)
#endif

/* --config, also an earlier tracerun's, takes precedence over the variable. The absolute path is remembered, since a
 * script may change the folder before the next tracerun. */
static char *choose_config(const struct tracerun_request *request, GVariantDict *exported, bool *is_repeated)
{
	const char *option = request->config ? request->config : exported_find(exported, "option");
	const char *given = option ? option : g_getenv("EXTRAE_CONFIG_FILE");
	*is_repeated = given && !request->config && exported_find(exported, "path") &&
	               g_strcmp0(given, exported_find(exported, "given")) == 0;
	char *config = g_strchomp(g_strdup(*is_repeated ? exported_find(exported, "path") : given ? given : ""));
	if (*config) {
		g_autofree char *folder = g_get_current_dir();
		g_autofree char *path = g_build_filename(*config == '/' ? "" : folder, config, NULL);
		exported_remember("given", given);
		exported_remember("path", path);
	}
	if (option)
		exported_remember("option", option);
	return config;
}

static bool translate(const struct tracerun_request *request, GError **error)
{
	struct extrae_config *extrae = extrae_config_new();
	g_autoptr(GVariantDict) exported = exported_take_back();
	g_autofree char *config = choose_config(request, exported, &extrae->is_repeated);
	bool fine = *config ? extrae_xml_read(extrae, config, error) : extrae_variables_read(extrae, error);
	const char *folder = fine ? extrae_config_export(extrae) : NULL;
	if (folder && !request->prints_settings && g_mkdir_with_parents(folder, 0777) != 0)
		tool_say_on_first_rank("the trace's folder, %s, cannot be made: %s.", folder, g_strerror(errno));
	return fine;
}

/* In a form that a shell can read back. TRACECC_RECORD is always there, as a plain list. */
static _Noreturn void print_settings(void)
{
	struct settings settings;
	settings_read(&settings, complain);
	for (const struct setting *setting = settings_table; setting->name; setting++) {
		g_autoptr(GString) value = g_string_new(g_getenv(setting->name));
		if (setting->offset == offsetof(struct settings, record)) {
			g_auto(GStrv) sources = g_strsplit(setting->choices, ",", -1);
			g_string_truncate(value, 0);
			for (unsigned i = 0; sources[i]; i++)
				if (settings.record & 1U << i)
					g_string_append_printf(value, "%s%s", value->len ? "," : "", sources[i]);
			if (!value->len)
				g_string_assign(value, "-mpi,-openmp,-user,-opencl,-openacc");
		}
		bool is_plain = !value->str[strspn(value->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:@_")];
		g_autofree char *quoted = g_shell_quote(value->str);
		if (value->len)
			printf("%s=%s\n", setting->name, is_plain ? value->str : quoted);
	}
	end_printing();
}

static bool arrange(const struct tracerun_request *request, GError **error)
{
	struct settings settings;
	settings_read(&settings, NULL);
	g_autofree char *path = g_find_program_in_path(request->file);
	const char *obstacle = path && settings.mode != MODE_OFF ? preloading_obstacle(path) : NULL;
	if (obstacle)
		tool_say_on_first_rank("%s %s.", request->file, obstacle);
	return obstacle || preloading_arrange(settings.mode == MODE_OFF ? 0 : settings.record, error);
}

/* A program that has restarted under tracerun gets no checksum, so that it cannot restart in a loop. */
static void leave_checksum(void)
{
	const char *old = g_getenv(TRACERUN_CHECKSUM);
	char checksum[CHECKSUM_LETTERS + 1] = "";
	checksum_write(environ, checksum);
	if (old && *old == TRACERUN_RESTARTED)
		g_unsetenv(TRACERUN_CHECKSUM);
	else
		g_setenv(TRACERUN_CHECKSUM, checksum, TRUE);
}

/* Exits, unless the program must run anyway. */
static void give_up(const struct tracerun_request *request, GError **error, const char *consequence)
{
	if (!request->replaces_exec)
		tool_exit(STATUS_REFUSED, "%s. The program was not started.", (*error)->message);
	tool_say_on_first_rank("%s. %s", (*error)->message, consequence);
	g_clear_error(error);
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	tool_name = "tracerun";
	struct tracerun_request request = parse(argc, argv);
	if (!translate(&request, &error))
		give_up(&request, &error, "Extrae's settings are ignored, and the program goes on.");
	if (request.prints_settings)
		print_settings();

	/* The variable also stops a program that was built with the wrappers from running tracerun again. */
	g_autofree char *pid = g_strdup_printf("%d", getpid());
	g_setenv(TRACERUN_PID, pid, TRUE);
	if (!arrange(&request, &error))
		give_up(&request, &error, "The program goes on without what tracerun adds.");
	leave_checksum();

	execvp(request.file, request.argv);
	int cause = errno;
	tool_say("%s: %s%s.", request.file, g_strerror(cause),
	         cause == ENOENT && !strchr(request.file, '/') && access(request.file, X_OK) == 0
	                 ? "; write ./ before a program in this folder"
	                 : "");
	return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE;
}
