/* facts.h: the labels, hosts, communicators and notes that workers agree on, as entries of one dictionary.
 * Their bytes sort by type, kind, value and text, so the numbers drawn from that order never depend on timing. */
#ifndef PARAVER_WRITER_INDEX_FACTS_H
#define PARAVER_WRITER_INDEX_FACTS_H

#include "events/types.h"
#include "paraver-writer/workers/dictionary.h"

enum fact_kind {
	FACT_TYPE_OCCURS,
	FACT_TYPE_LABEL,
	FACT_LEVELS, /* value: how many types from this one on share its labels */
	FACT_VALUE_LABEL,
	FACT_NUMBERED_LABEL, /* a label whose value is still to be given */
	/* These have type 0. */
	FACT_HOST,
	FACT_COMMUNICATOR, /* value: its key */
	FACT_ROW_LABEL,    /* value: task << 32 | thread */
	FACT_NOTE,         /* value: 1 if it is also said at the end of the merge */
};

struct fact {
	uint32_t type;
	enum fact_kind kind;
	uint64_t value;
	const char *text; /* made to fit on one line when it is added */
};

struct facts {
	struct worker *worker;
	struct dictionary dictionary;
	int64_t *numbers;
};

void facts_add(struct facts *facts, struct fact fact);

/* After this every worker has all facts, in order, and hosts, communicators and numbered labels have numbers. */
void facts_unite(struct facts *facts);

static inline size_t facts_count(const struct facts *facts)
{
	return facts->dictionary.offsets.count;
}

struct fact facts_at(const struct facts *facts, size_t index);

/* The number of a host (from 0), a communicator (from 1) or a numbered label; 0 if there is no such fact. */
int64_t facts_number(const struct facts *facts, struct fact fact);

#endif
