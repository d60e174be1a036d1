/* view-server: what traceprv view becomes. */
#include <locale.h>
#include <unistd.h>

#include "analyzer/commands/view.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/viewer/http/job.h"
#include "analyzer/viewer/http/server.h"
#include "tools-common/temporary.h"

/* So that Ctrl-C does not end the browser too. */
static void leave_session(G_GNUC_UNUSED void *context)
{
	setsid();
	job_unblock_signals();
}

/* Every user can read a command line. So the browser is given a private file, which leads to the address. */
static void open_browser(const char *address)
{
	char *folder = g_dir_make_tmp("traceprv-XXXXXX", NULL);
	if (!folder)
		return;
	char *path = g_build_filename(folder, "view.html", NULL);
	temporary_remove_at_exit(folder);
	temporary_remove_at_exit(path);
	g_autofree char *page =
		g_strdup_printf("<!DOCTYPE html><meta http-equiv='refresh' content='0;url=%s'>\n", address);
	if (g_file_set_contents(path, page, -1, NULL))
		g_spawn_async(NULL, (char *[]){"xdg-open", path, NULL}, NULL,
		              G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
		              leave_session, NULL, NULL, NULL);
}

static bool is_set(const char *variable)
{
	return g_getenv(variable) && *g_getenv(variable);
}

/* The end of an address that opens the page at the window. NULL after saying why there is no such window. */
static char *find_place(const struct command_arguments *arguments)
{
	if (!command_has_window(arguments))
		return g_strdup("");
	g_autoptr(Trace) trace = command_open(arguments, arguments->operands[0]);
	return trace ? g_strdup_printf("#from=%" G_GUINT64_FORMAT "&to=%" G_GUINT64_FORMAT, trace_span(trace).from,
	                               trace_span(trace).to)
	             : NULL;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
	static const struct subcommand command = {"view", NULL, "TRACE", ""};
	tool_name = "traceprv";
	setlocale(LC_CTYPE, "");
	struct viewer_options options = viewer_options_parse(&command, argv);
	g_autofree char *place = find_place(&options.arguments);
	g_autoptr(Trace) trace = place ? trace_file_open(options.arguments.operands[0], WHOLE_TRACE) : NULL;
	if (!trace)
		return EXIT_FAILURE;
	struct viewer *viewer = viewer_new(trace, &options.sources, options.configurations);
	struct http_server *server = server_open(options.port, viewer);
	g_autofree char *address = g_strconcat(server_address(server), place, NULL);
	puts(address);
	fflush(stdout);
	tool_say("open that address in a browser; Ctrl-C ends the server. From another machine, first run there:");
	tool_say("  ssh -N -L %u:127.0.0.1:%u %s@%s", server_port(server), server_port(server), g_get_user_name(),
	         g_get_host_name());

	/* A browser that runs on the far side of ssh would be too slow to use. */
	if (!options.no_browser && !is_set("SSH_CONNECTION") && (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")))
		open_browser(address);
	server_run(server);
	viewer_free(viewer);
	viewer_options_clear(&options);
	return trace_status(trace);
}
