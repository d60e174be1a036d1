/* merge.h: traceprv merge, for the program that runs it on MPI ranks. */
#ifndef ANALYZER_COMMANDS_MERGE_H
#define ANALYZER_COMMANDS_MERGE_H

#include "analyzer/commands/command.h"
#include "base/transport.h"

/* With no transport, the merge uses threads. */
int merge_spool(const struct subcommand *command, char **argv, struct transport *transport);

#endif
