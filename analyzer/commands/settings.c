/* traceprv settings: the runtime's settings, and what the environment makes of them. */
#include "settings/settings.h"

#include "analyzer/commands/command.h"
#include "analyzer/write/paragraph.h"
#include "base/text.h"

static int status = EXIT_SUCCESS;

static void complain(const char *message)
{
	tool_say_text(message);
	status = EXIT_FAILURE;
}

static void write_setting(FILE *file, const struct setting *setting, const char *forms)
{
	const char *value = getenv(setting->name);
	fprintf(file, "%s%s", setting->name, value ? "=" : "");
	text_write_plain(file, value ? value : "");
	fputc('\n', file);
	g_autofree char *details = g_strdup_printf("Takes %s. Default: %s.", forms, setting->shown_default);
	paragraph_write(file, "    ", setting->help);
	paragraph_write(file, "    ", details);
}

int settings_main(const struct subcommand *command, char **argv)
{
	static const struct column columns[] = {
		{.key = "name"}, {.key = "value"}, {.key = "default"}, {.key = "takes"}, {.key = "help"}};
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT, NULL);
	struct settings settings;
	settings_read(&settings, complain);

	struct output_file output = command_output(&arguments, NULL);
	struct table table = TABLE_OF(columns);
	for (const struct setting *setting = settings_table; setting->name; setting++) {
		char forms[512];
		snprintf(forms, sizeof forms, "%s%s", setting->forms, setting->choices ?: "");
		if (arguments.format == FORMAT_TEXT)
			write_setting(output.file, setting, forms);
		const char *cells[] = {setting->name, getenv(setting->name), setting->shown_default, forms,
		                       setting->help};
		for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
			table_text(&table, cells[i]);
	}
	if (arguments.format != FORMAT_TEXT)
		output_table(&output, &table, arguments.format);
	table_clear(&table);
	output_close(&output);
	return status;
}
