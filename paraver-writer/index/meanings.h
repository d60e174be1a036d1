/* meanings.h: what the definitions of this worker's processes put in the trace. Equal ones are kept once. */
#ifndef PARAVER_WRITER_INDEX_MEANINGS_H
#define PARAVER_WRITER_INDEX_MEANINGS_H

#include "paraver-writer/index/facts.h"
#include "spool/format.h"

struct meaning {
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
struct meanings {
	struct facts *facts;
	struct dictionary descriptions;
	ARRAY(struct meaning) all;
	ARRAY(uint32_t) functions; /* numbers of meanings */
};

void meanings_open(struct meanings *meanings, struct facts *facts);

/* Takes the body of a definition's chunk, whose texts must be whole, and returns the number of its meaning. */
uint32_t meanings_add(struct meanings *meanings, const struct spool_definition *definition, size_t bytes);

/* Adds the types and labels of the meanings to the facts. */
void meanings_declare(struct meanings *meanings);

/* Takes their values from the united facts. */
void meanings_resolve(struct meanings *meanings);

#endif
