/* trace_definitions.h: what the definitions of this worker's processes put in the trace. Equal ones are kept once. */
#ifndef PARAVER_WRITER_INDEX_TRACE_DEFINITIONS_H
#define PARAVER_WRITER_INDEX_TRACE_DEFINITIONS_H

#include "paraver-writer/index/catalog.h"
#include "spool/format.h"

struct trace_definition {
	uint32_t type, line_type; /* each may be 0 */
	int64_t value, exit_value, line_value;
	uint8_t state;
	bool used;
	/* For an address: its functions, innermost first, as a part of `functions`. */
	uint8_t levels; /* how many its call stack shows; 0 if it is in none */
	uint8_t function_count;
	uint32_t first_function;
};

/* Number 0 does nothing; it stands in for a definition that was lost. */
struct trace_definitions {
	struct catalog *catalog;
	struct dictionary descriptions;
	ARRAY(struct trace_definition) all;
	ARRAY(uint32_t) functions; /* numbers of definitions */
};

void trace_definitions_open(struct trace_definitions *definitions, struct catalog *catalog);

/* Takes the body of a definition's chunk, whose texts must be whole, and returns the number of its meaning. */
uint32_t trace_definitions_add(struct trace_definitions *definitions, const struct spool_definition *definition,
                               size_t bytes);

/* Adds the types and labels of the definitions to the catalog. */
void trace_definitions_declare(struct trace_definitions *definitions);

/* Takes their values from the united catalog. */
void trace_definitions_resolve(struct trace_definitions *definitions);

#endif
