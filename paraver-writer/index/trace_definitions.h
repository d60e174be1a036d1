/* trace_definitions.h: the Paraver types and values that the definitions of this worker's processes stand for. Equal
 * definitions are kept once. */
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
	uint8_t levels; /* the depth that its call stack shows; 0 if the address is not part of one */
	uint8_t function_count;
	uint32_t first_function;
};

/* Index 0 writes no event; it replaces a definition that was lost. */
struct trace_definitions {
	struct catalog *catalog;
	struct dictionary descriptions;
	ARRAY(struct trace_definition) all;
	ARRAY(uint32_t) functions; /* indexes into `all` */
};

void trace_definitions_open(struct trace_definitions *definitions, struct catalog *catalog);

/* Takes the body of a definition's chunk, whose texts must be complete, and returns its index in `all`. */
uint32_t trace_definitions_add(struct trace_definitions *definitions, const struct spool_definition *definition,
                               size_t bytes);

/* Adds the types and labels of the definitions to the catalog. `binary_folders` is for struct symbols. */
void trace_definitions_declare(struct trace_definitions *definitions, const char *const *binary_folders);

/* After catalog_unite: sets the definitions' values from the catalog. */
void trace_definitions_resolve(struct trace_definitions *definitions);

#endif
