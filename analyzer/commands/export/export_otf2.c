/* export-otf2: what traceprv export --format otf2 becomes. */
#include <locale.h>

#include "analyzer/commands/export/export.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/otf2/archive.h"

int main(G_GNUC_UNUSED int argc, char **argv)
{
	static const struct subcommand command = {"export", NULL, "TRACE", ""};
	tool_name = "traceprv";
	setlocale(LC_CTYPE, "");
	enum export_format format;
	struct command_arguments arguments = export_parse(&command, argv, &format);
	if (g_strcmp0(arguments.output, "-") == 0)
		tool_exit(EXIT_USAGE, "an OTF2 archive is a folder, so it cannot go to standard output.");
	g_autoptr(Trace) trace = command_open(&arguments, arguments.operands[0]);
	if (!trace)
		return EXIT_FAILURE;

	g_autofree char *folder = arguments.output ? g_strdup(arguments.output) : trace_sibling(trace->path, ".otf2");
	for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
		folder[--length] = '\0';
	archive_write(trace, folder);
	tool_say("wrote %s/" ARCHIVE_NAME ".otf2; open it in Vampir%s.", folder,
	         command_has_window(&arguments) || trace->excerpt ? " (Scalasca needs a whole run)"
	                                                          : ", or analyse it with Scalasca");
	return trace_status(trace);
}
