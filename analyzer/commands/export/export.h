/* export.h: the options of traceprv export, which the program that writes OTF2 parses too. */
#ifndef ANALYZER_COMMANDS_EXPORT_EXPORT_H
#define ANALYZER_COMMANDS_EXPORT_EXPORT_H

#include "analyzer/commands/command.h"

enum export_format { EXPORT_PERFETTO, EXPORT_OTF2 };

struct command_arguments export_parse(const struct subcommand *command, char **argv, enum export_format *format);

#endif
